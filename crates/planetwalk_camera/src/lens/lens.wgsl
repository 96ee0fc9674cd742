// Distortion, rolling shutter and grain. The geometry matches `LensView::undistort`.

#import bevy_core_pipeline::fullscreen_vertex_shader::FullscreenVertexOutput

struct Lens {
    center: vec2<f32>,
    half_size: vec2<f32>,
    skew: vec2<f32>,
    overscan: f32,
    bend: f32,
    aspect: f32,
    grain: f32,
    seed: u32,
    padding: u32,
}

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var picture_sampler: sampler;
@group(0) @binding(2) var<uniform> lens: Lens;

// From -1 to 1, most often near 0.
fn noise(pixel: vec2<u32>) -> f32 {
    var bits = pixel.x + pixel.y * 8191u + lens.seed * 0x9e3779b9u;
    for (var turn = 0; turn < 3; turn++) {
        bits = (bits ^ (bits >> 15u)) * 0x2c9277b5u;
    }
    return (f32(bits >> 24u) + f32((bits >> 16u) & 255u)) / 255.0 - 1.0;
}

@fragment
fn fragment(in: FullscreenVertexOutput) -> @location(0) vec4<f32> {
    var place = (in.uv - lens.center) / lens.half_size;
    // The rest of a split screen is another camera's.
    if any(abs(place) > vec2(1.0)) {
        return textureSampleLevel(picture, picture_sampler, in.uv, 0.0);
    }

    if lens.bend > 0.0 {
        let shape = vec2(lens.aspect, 1.0);
        let radius = max(length(place * shape) / length(shape), 1e-3);
        place *= tan(radius * lens.bend) / (radius * tan(lens.bend));
    }
    place = (place + lens.skew * place.y) / lens.overscan;
    let color = textureSampleLevel(picture, picture_sampler, lens.center + place * lens.half_size, 0.0);

    // Added to the square root, the grain looks equally strong in shadow and in light.
    let grainy = sqrt(max(color.rgb, vec3(0.0))) + lens.grain * noise(vec2<u32>(in.position.xy));
    return vec4(grainy * max(grainy, vec3(0.0)), color.a);
}
