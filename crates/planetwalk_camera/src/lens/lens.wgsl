// All of a lens but its exposure. The geometry matches `LensView::undistort`.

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
    saturation: f32,
    contrast: f32,
    vignette: f32,
    fringes: f32,
    padding: u32,
}

const MID_GREY: f32 = 0.18;
const FRINGE_SAMPLES: i32 = 6;
// How nearly the brightest colour stands for endless light.
const SHOULDER: f32 = 0.9;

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

// `place` runs from -1 to 1 across the viewport, and nothing outside that is read.
fn look_at(place: vec2<f32>) -> vec4<f32> {
    let reach = lens.half_size - 0.5 / vec2<f32>(textureDimensions(picture));
    let uv = lens.center + clamp(place * lens.half_size, -reach, reach);
    return textureSampleLevel(picture, picture_sampler, uv, 0.0);
}

// Red comes from the place itself, and blue from nearer the middle.
fn fringed(place: vec2<f32>) -> vec3<f32> {
    var sum = vec3(0.0);
    var weights = vec3(0.0);
    for (var index = 0; index < FRINGE_SAMPLES; index++) {
        let share = (f32(index) + 0.5) / f32(FRINGE_SAMPLES);
        let weight = max(1.0 - 2.0 * abs(share - vec3(0.0, 0.5, 1.0)), vec3(0.0));
        sum += weight * look_at(place * (1.0 - lens.fringes * share)).rgb;
        weights += weight;
    }
    return sum / weights;
}

// The picture is tone-mapped already. That is roughly undone, so that highlights stay bright.
fn graded(shown: vec3<f32>, place: vec2<f32>) -> vec3<f32> {
    let kept = saturate(shown);
    var light = kept / (1.0 - SHOULDER * kept);
    light *= saturate(1.0 - dot(place, place) * lens.vignette * lens.vignette);
    let luminance = dot(light, vec3(0.2126, 0.7152, 0.0722));
    light = max(mix(vec3(luminance), light, lens.saturation), vec3(1e-9));
    // A power about mid grey leaves black as it is.
    light = MID_GREY * pow(light / MID_GREY, vec3(lens.contrast));
    return light / (1.0 + SHOULDER * light);
}

@fragment
fn copy(in: FullscreenVertexOutput) -> @location(0) vec4<f32> {
    return textureLoad(picture, vec2<u32>(in.position.xy), 0);
}

@fragment
fn bend(in: FullscreenVertexOutput) -> @location(0) vec4<f32> {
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
    var color = look_at(place);
    if lens.fringes > 0.0 {
        color = vec4(fringed(place), color.a);
    }

    // Added to the square root, the grain looks equally strong in shadow and in light.
    let corner = round((lens.center - lens.half_size) * vec2<f32>(textureDimensions(picture)));
    let grainy = sqrt(graded(color.rgb, place)) + lens.grain * noise(vec2<u32>(in.position.xy - corner));
    return vec4(grainy * max(grainy, vec3(0.0)), color.a);
}
