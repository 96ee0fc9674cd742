// Ripples bend the normal of a still surface. Bevy lights that, and the sky is mirrored in it.

#import bevy_pbr::{
    forward_io::VertexOutput,
    mesh_view_bindings::globals,
    pbr_fragment::pbr_input_from_standard_material,
    pbr_functions::{apply_pbr_lighting, main_pass_post_lighting_processing},
}

// Where rings spread from, and their strength.
@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<uniform> wake: vec4<f32>;
// From the world to the unit cube of a box that has no water in it.
@group(#{MATERIAL_BIND_GROUP}) @binding(101) var<uniform> dry_box: mat4x4<f32>;

const SHALLOW: vec4<f32> = vec4(0.01, 0.5, 0.55, 0.4);
const DEEP: vec4<f32> = vec4(0.0, 0.1, 0.36, 0.75);
const HORIZON: vec3<f32> = vec3(0.36, 0.85, 1.5);
const ZENITH: vec3<f32> = vec3(0.03, 0.17, 0.55);

// The slope of the surface, and in w its height from about -1 to 1.
fn ripples(point: vec3<f32>, metres_per_pixel: f32) -> vec4<f32> {
    var sum = vec4(0.0);
    var frequency = 1.7;
    for (var i = 0; i < 10; i++) {
        let turn = 2.4 * f32(i);
        let way = normalize(vec3(cos(turn), sin(1.7 * turn), sin(turn)));
        // Each is bent by those before it, so that no pattern repeats.
        let phase = frequency * dot(point, way) + 1.3 * sqrt(frequency) * globals.time + 1.6 * sum.w;
        // One that is finer than a pixel would flicker.
        let shown = 1.0 - smoothstep(0.5, 2.0, frequency * metres_per_pixel);
        sum += shown * vec4(0.08 * cos(phase) * way, 0.5 * sin(phase) / sqrt(frequency));
        frequency *= 1.3;
    }
    return sum;
}

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    let point = in.world_position.xyz;
    let up = normalize(in.world_normal);
    let depth = in.uv.x;
    var waves = ripples(point, length(fwidth(point)));

    let from_wake = point - wake.xyz;
    let reach = max(length(from_wake), 0.01);
    let ring = wake.w * sin(9.0 * reach - 6.0 * globals.time + waves.w) * (1.0 - smoothstep(0.3, 2.4, reach));
    waves += vec4(0.25 * ring * from_wake / reach, 0.0);

    // A rim of foam, and lines of it that run up the shore.
    let shore = depth + 0.07 * waves.w;
    let lines = smoothstep(0.75, 0.95, sin(16.0 * shore + 1.5 * globals.time)) * (1.0 - smoothstep(0.15, 0.8, shore));
    let foam = saturate(1.0 - smoothstep(0.06, 0.13, shore) + 0.7 * lines + 0.35 * smoothstep(0.3, 0.9, ring));
    let crest = 0.1 * smoothstep(0.55, 0.8, waves.w);

    var surface = pbr_input_from_standard_material(in, is_front);
    let body = mix(SHALLOW, DEEP, 1.0 - exp(-0.7 * max(depth + 0.25 * waves.w, 0.0)));
    surface.material.base_color = mix(body, vec4(0.95), max(foam, crest));
    surface.N = normalize(up - waves.xyz + up * dot(up, waves.xyz));
    var color = apply_pbr_lighting(surface);

    let facing = abs(dot(surface.N, surface.V));
    if is_front {
        let sky = mix(HORIZON, ZENITH, sqrt(saturate(dot(reflect(-surface.V, surface.N), up))));
        color = mix(color, vec4(sky, 1.0), (0.03 + 0.7 * pow(1.0 - facing, 4.0)) * (1.0 - foam));
    } else {
        // From below, the sky shows only through a window overhead.
        let mirror = vec4(0.02, 0.3, 0.45, 0.95) + vec4(0.03, 0.12, 0.12, 0.0) * waves.w;
        color = mix(mirror, vec4(HORIZON, 0.7), smoothstep(0.45, 0.7, facing));
    }
    if all(abs((dry_box * vec4(point, 1.0)).xyz) < vec3(1.0)) {
        discard;
    }
    return main_pass_post_lighting_processing(surface, color);
}
