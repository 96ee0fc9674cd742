"""Writes a rigged figure with a walk to the glTF file that is named on the command line.

Like most exported characters it faces +Z, and its walk stays on the spot."""

import json
import math
import struct
import sys
from pathlib import Path

LIMB, HIPS, KEYS = 0.45, 0.86, 32
binary = bytearray()
views: list[dict] = []
accessors: list[dict] = []


def store(rows: list[list[float]], kind: str, code: str = "f") -> int:
    data = b"".join(struct.pack(f"<{len(row)}{code}", *row) for row in rows)
    views.append({"buffer": 0, "byteOffset": len(binary), "byteLength": len(data)})
    binary.extend(data)
    bounds = {"min": [min(c) for c in zip(*rows)], "max": [max(c) for c in zip(*rows)]}
    component = {"f": 5126, "H": 5123}[code]
    accessors.append({"bufferView": len(views) - 1, "componentType": component, "count": len(rows), "type": kind, **bounds})
    return len(accessors) - 1


def leg_angles(phase: float) -> list[float]:
    """The turns about X of thigh, shin and foot. The foot goes back on the ground, and forward through the air."""
    swing = max(phase - 0.6, 0.0) / 0.4
    ahead = 0.3 - phase if swing == 0.0 else -0.3 * math.cos(math.pi * swing)
    drop = HIPS - 0.05 - 0.12 * math.sin(math.pi * swing)
    bend = math.acos(math.hypot(ahead, drop) / (2 * LIMB))
    thigh = -math.atan2(ahead, drop) - bend
    return [thigh, 2 * bend, -thigh - 2 * bend]


def turn(angle: float) -> list[float]:
    return [math.sin(angle / 2), 0.0, 0.0, math.cos(angle / 2)]


nodes = [{"name": "hips", "translation": [0, 2 * LIMB + 0.05, 0], "children": [1, 4]}]
# For each bone: its place at rest, and the lower and upper corner of its box from there.
boxes = [(nodes[0]["translation"], (-0.2, 0, -0.12), (0.2, 0.85, 0.12))]
times = store([[key / KEYS] for key in range(KEYS + 1)], "SCALAR")
tracks = [(0, "translation", store([[0, HIPS, 0]] * (KEYS + 1), "VEC3"))]
for side, x, lag in [("L", 0.11, 0.0), ("R", -0.11, 0.5)]:
    for joint, name in enumerate(["thigh", "shin", "foot"]):
        index = len(nodes)
        child = {"children": [index + 1]} if joint < 2 else {}
        nodes.append({"name": f"{name}.{side}", "translation": [0, -LIMB, 0] if joint else [x, 0, 0], **child})
        low, front = (-LIMB, 0.07) if joint < 2 else (-0.05, 0.2)
        boxes.append(((x, (2 - joint) * LIMB + 0.05, 0), (-0.07, low, -0.07), (0.07, 0, front)))
        turns = [turn(leg_angles((key / KEYS + lag) % 1)[joint]) for key in range(KEYS + 1)]
        tracks.append((index, "rotation", store(turns, "VEC4")))

CUBE = [int(corner) for corner in "046062137175015054267273023031457476"]
corners = [[place[axis] + ends[corner >> axis & 1][axis] for axis in range(3)] for place, *ends in boxes for corner in CUBE]
attributes = {
    "POSITION": store(corners, "VEC3"),
    "JOINTS_0": store([[bone, 0, 0, 0] for bone in range(len(boxes)) for _ in CUBE], "VEC4", "H"),
    "WEIGHTS_0": store([[1, 0, 0, 0]] * len(corners), "VEC4"),
}
binds = store([[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, *(-c for c in place), 1] for place, *_ in boxes], "MAT4")
document = {
    "asset": {"version": "2.0"},
    "scenes": [{"nodes": [len(nodes) + 1]}],
    "nodes": [*nodes, {"name": "body", "mesh": 0, "skin": 0}, {"name": "armature", "children": [0, len(nodes)]}],
    "meshes": [{"primitives": [{"attributes": attributes}]}],
    "skins": [{"joints": list(range(len(nodes))), "inverseBindMatrices": binds}],
    "animations": [{
        "samplers": [{"input": times, "output": output} for *_, output in tracks],
        "channels": [{"sampler": i, "target": {"node": node, "path": path}} for i, (node, path, _) in enumerate(tracks)],
    }],
    "accessors": accessors,
    "bufferViews": views,
    "buffers": [{"byteLength": len(binary)}],
}
text = json.dumps(document).encode()
text += b" " * (-len(text) % 4)
chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN") + binary
Path(sys.argv[1]).write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
