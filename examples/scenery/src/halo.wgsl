// Sums the sunlit air along the view ray. The shell's front faces draw the near half of the ray, over the
// ground. Its back faces draw the far half, which hills and trees hide.

#import bevy_pbr::{forward_io::VertexOutput, mesh_view_bindings::view}

struct Halo {
    sun: vec4<f32>,
    // Of the ground (x), and of the top of the air (y).
    radii: vec4<f32>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> halo: Halo;

const STEPS: i32 = 8;
const DAY: vec3<f32> = vec3(0.13, 0.42, 1.0);
const DUSK: vec3<f32> = vec3(0.9, 0.25, 0.14);
const NIGHT: vec3<f32> = vec3(0.012, 0.02, 0.08);
const GLOW_PER_METRE: f32 = 0.034;

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    let ground = halo.radii.x;
    let top = halo.radii.y;
    let eye = view.world_position;
    let ray = normalize(in.world_position.xyz - eye);

    let nearest = -dot(eye, ray);
    let miss_squared = dot(eye, eye) - nearest * nearest;
    let half_chord = sqrt(max(top * top - miss_squared, 0.0));
    let entry = max(nearest - half_chord, 0.0);
    var leaving = nearest + half_chord;
    // The far half is left to the depth test, since valleys lie lower than `ground`.
    if is_front && nearest > 0.0 && miss_squared < ground * ground {
        leaving = nearest - sqrt(ground * ground - miss_squared);
    }
    // Inside the shell no front face shows, so those hand their part over on the way in.
    let split = mix(entry, min(max(nearest, entry), leaving), smoothstep(top, top + 8.0, length(eye)));
    let start = select(split, entry, is_front);
    let stride = max(select(leaving, split, is_front) - start, 0.0) / f32(STEPS);

    var glow = vec3(0.0);
    for (var i = 0; i < STEPS; i++) {
        let point = eye + ray * (start + (f32(i) + 0.5) * stride);
        let thickness = saturate((top - length(point)) / (top - ground));
        let sunward = dot(normalize(point), halo.sun.xyz);
        let light = mix(mix(NIGHT, DUSK, smoothstep(-0.4, -0.05, sunward)), DAY, smoothstep(-0.15, 0.2, sunward));
        glow += light * thickness * thickness * thickness * stride * GLOW_PER_METRE;
    }
    // True to life, haze would wash the ground out.
    glow *= select(1.3, 0.3, is_front);
    // From the ground, the sky's dome shows the air.
    let color = (1.0 - exp(-glow)) * smoothstep(ground + 6.0, ground + 30.0, length(eye));
    return vec4(color, 0.6 * color.b);
}
