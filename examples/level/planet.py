"""Builds the example's level in Blender, and exports it with the stock glTF exporter.

    blender --background --factory-startup --python examples/level/planet.py

All that the library reads is in the custom properties, which are the keyword arguments of `finish`.
"""

from math import radians
from pathlib import Path
from random import Random

import bpy
from mathutils import Euler, Matrix

RADIUS = 20.0
TARGET = Path(__file__).resolve().parents[2] / "assets" / "levels" / "planet.glb"

Triple = tuple[float, float, float]

GRASS, MOSS, DUST = (0.13, 0.36, 0.06), (0.2, 0.42, 0.07), (0.5, 0.48, 0.45)
STONE, WOOD, VIOLET = (0.55, 0.45, 0.3), (0.45, 0.2, 0.05), (0.3, 0.14, 0.75)
PINE, WATER, GOLD = (0.02, 0.16, 0.06), (0.04, 0.3, 0.75), (0.9, 0.55, 0.04)


def site(right: float, ahead: float) -> Matrix:
    """An upright frame on the ground, so many metres from the north pole. Blender's +Y is ahead."""
    turn = Euler((-ahead / RADIUS, right / RADIUS, 0.0)).to_matrix().to_4x4()
    return turn @ Matrix.Translation((0.0, 0.0, RADIUS))


def paint(color: Triple, alpha: float = 1.0) -> bpy.types.Material:
    name = f"{color}"
    if name not in bpy.data.materials:
        material = bpy.data.materials.new(name)
        material.use_nodes = True
        material.blend_method = "BLEND" if alpha < 1.0 else "OPAQUE"
        inputs = material.node_tree.nodes["Principled BSDF"].inputs
        inputs["Base Color"].default_value = (*color, 1.0)
        inputs["Alpha"].default_value = alpha
        inputs["Roughness"].default_value = 0.9 * alpha
    return bpy.data.materials[name]


def finish(name: str, pose: Matrix, material: bpy.types.Material | None, **properties: object) -> bpy.types.Object:
    """Names, places and paints the object that was added last, and gives it its custom properties."""
    made = bpy.context.object
    made.name, made.matrix_world = name, pose
    if material:
        made.data.materials.append(material)
    for key, value in properties.items():
        made[key] = value
    return made


def box(name: str, frame: Matrix, middle: Triple, size: Triple, material: bpy.types.Material, **properties: object) -> bpy.types.Object:
    bpy.ops.mesh.primitive_cube_add(size=1.0)
    pose = frame @ Matrix.Translation(middle) @ Matrix.Diagonal((*size, 1.0))
    return finish(name, pose, material, **properties)


def worlds() -> None:
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=4, radius=RADIUS)
    planet = finish("Planet", Matrix(), paint(GRASS), gravity="planet", surface="turf")
    planet.data.materials.append(paint(MOSS))
    random = Random(1)
    for face in planet.data.polygons:
        face.material_index = random.random() < 0.3

    # Its gravity reaches down to the top of a jump from the tower.
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=3, radius=4.0)
    finish("Moon", site(0.0, 12.0) @ Matrix.Translation((0.0, 0.0, 14.0)), paint(DUST), gravity=True, strength=5, reach=3.2, priority=1)

    for tree in range(40):
        frame = site(random.uniform(-31.0, 31.0), random.uniform(20.0, 115.0))
        bpy.ops.mesh.primitive_cone_add(vertices=7, radius1=1.2, depth=4.0)
        finish(f"Pine {tree}", frame @ Matrix.Translation((0.0, 0.0, 1.8)), paint(PINE))


def tower() -> None:
    frame = site(0.0, 12.0)
    box("Tower", frame, (0.0, 0.0, 2.25), (3.0, 3.0, 5.5), paint(STONE))
    parts = [box("Rail", frame, (side, -1.56, 2.4), (0.08, 0.1, 5.2), paint(WOOD)) for side in (-0.45, 0.45)]
    parts += [box("Rung", frame, (0.0, -1.56, 0.3 + 0.35 * rung), (0.9, 0.06, 0.06), paint(WOOD)) for rung in range(14)]
    for part in parts:
        part.select_set(True)
    bpy.ops.object.join()
    ladder = bpy.context.object
    ladder.name, ladder["ladder"] = "Ladder", "yes"


def ramp() -> None:
    """Far too steep to walk up, but for its own gravity."""
    frame = site(8.0, 5.0) @ Euler((radians(55.0), 0.0, 0.0)).to_matrix().to_4x4()
    box("Ramp", frame, (0.0, 4.0, -0.1), (3.0, 9.0, 0.2), paint(VIOLET), gravity="down", reach=2.5)


def pool() -> None:
    frame = site(-8.0, 8.0)
    for name, middle, size in [
        ("Far wall", (0.0, 2.7, 0.5), (5.8, 0.4, 3.0)),
        ("Near wall", (0.0, -2.7, 0.5), (5.8, 0.4, 3.0)),
        ("Left wall", (-2.7, 0.0, 0.5), (0.4, 5.0, 3.0)),
        ("Right wall", (2.7, 0.0, 0.5), (0.4, 5.0, 3.0)),
    ]:
        box(name, frame, middle, size, paint(STONE))
    for step in range(9):
        box("Step", site(-8.0, 5.1 - 0.45 * step), (0.0, 0.0, 0.55 - 0.24 * step), (2.0, 0.55, 3.0), paint(STONE))
    box("Pool", frame, (0.0, 0.0, 0.65), (5.0, 5.0, 2.3), paint(WATER, 0.7), water=1)
    box("Float", frame, (1.2, 1.2, 2.2), (0.8, 0.8, 0.8), paint(GOLD), body="dynamic")


bpy.ops.wm.read_factory_settings(use_empty=True)
worlds()
tower()
ramp()
pool()
box("Crate", site(3.0, 6.0), (0.0, 0.0, 0.5), (0.9, 0.9, 0.9), paint(WOOD), mass=20)
bpy.ops.object.empty_add()
finish("Start", site(0.0, 0.0), None, spawn=True)
bpy.ops.export_scene.gltf(filepath=str(TARGET), export_extras=True, export_texcoords=False)
