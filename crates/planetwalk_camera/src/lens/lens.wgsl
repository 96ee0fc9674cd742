// Applies all lens effects except auto-exposure. For each pixel, `apply_lens` runs these steps:
//
// 1. Barrel distortion and the rolling shutter's skew choose where to sample the rendered picture. This must match
//    `LensView::undistort` in `distortion.rs`.
// 2. Sample the picture, with chromatic aberration if that is on.
// 3. Apply the vignette, saturation and contrast.
// 4. Add film grain.

#import bevy_core_pipeline::fullscreen_vertex_shader::FullscreenVertexOutput

// The fields match `LensUniform` in `uniform.rs`.
struct Lens {
    // The centre and the half size of the camera's viewport, in the render target's UVs.
    center: vec2<f32>,
    half_size: vec2<f32>,
    // The rolling shutter's shift of the bottom row relative to the middle row, as a fraction of the half size.
    skew: vec2<f32>,
    // The magnification that keeps the edges of the skewed picture off the screen.
    overscan: f32,
    // The angle in radians that a corner has in the fisheye mapping, or zero for no barrel distortion.
    corner_angle: f32,
    // The width of the viewport divided by its height.
    aspect: f32,
    // The strength of the grain as a fraction of white, and the seed of its current pattern.
    grain: f32,
    seed: u32,
    // The factors on saturation and contrast, where 1 changes nothing.
    saturation: f32,
    contrast: f32,
    // One over the distance from the centre at which the vignette reaches black, in half sizes of the picture.
    vignette: f32,
    // How much nearer to the centre blue is sampled than red, as a fraction of the distance from the centre.
    chromatic_aberration: f32,
    padding: u32,
}

const MID_GREY: f32 = 0.18;
const ABERRATION_SAMPLES: i32 = 6;
// The strength of the Reinhard curve that stands in for the tone mapping. At 1, white would be infinitely bright
// once the curve is undone. At 0.9 it has a brightness of 10.
const SHOULDER: f32 = 0.9;

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var picture_sampler: sampler;
@group(0) @binding(2) var<uniform> lens: Lens;

// Hashes a pixel and the seed to noise from -1 to 1, with a triangular distribution that peaks at 0.
fn noise(pixel: vec2<u32>) -> f32 {
    var bits = pixel.x + pixel.y * 8191u + lens.seed * 0x9e3779b9u;
    for (var iteration = 0; iteration < 3; iteration++) {
        bits = (bits ^ (bits >> 15u)) * 0x2c9277b5u;
    }
    return (f32(bits >> 24u) + f32((bits >> 16u) & 255u)) / 255.0 - 1.0;
}

// Samples the rendered picture at `coords`, which run from -1 to 1 across the viewport. The sample stays half a texel
// inside the viewport, so that the other half of a split screen never bleeds in.
fn sample_picture(coords: vec2<f32>) -> vec4<f32> {
    let max_offset = lens.half_size - 0.5 / vec2<f32>(textureDimensions(picture));
    let uv = lens.center + clamp(coords * lens.half_size, -max_offset, max_offset);
    return textureSampleLevel(picture, picture_sampler, uv, 0.0);
}

// Samples the picture with chromatic aberration: red comes from about `coords`, and blue from nearer the centre.
fn sample_with_aberration(coords: vec2<f32>) -> vec3<f32> {
    var sum = vec3(0.0);
    var weights = vec3(0.0);
    for (var index = 0; index < ABERRATION_SAMPLES; index++) {
        let fraction = (f32(index) + 0.5) / f32(ABERRATION_SAMPLES);
        let weight = max(1.0 - 2.0 * abs(fraction - vec3(0.0, 0.5, 1.0)), vec3(0.0));
        sum += weight * sample_picture(coords * (1.0 - lens.chromatic_aberration * fraction)).rgb;
        weights += weight;
    }
    return sum / weights;
}

// Applies the vignette, saturation and contrast. The picture is already tone-mapped, so roughly undo that first and
// redo it afterward, which keeps highlights bright.
fn color_grade(tonemapped: vec3<f32>, coords: vec2<f32>) -> vec3<f32> {
    let clamped = saturate(tonemapped);
    var light = clamped / (1.0 - SHOULDER * clamped);
    light *= saturate(1.0 - dot(coords, coords) * lens.vignette * lens.vignette);
    let luminance = dot(light, vec3(0.2126, 0.7152, 0.0722));
    light = max(mix(vec3(luminance), light, lens.saturation), vec3(1e-9));
    // Contrast is a power curve around mid grey. Unlike a linear scale, that leaves black unchanged.
    light = MID_GREY * pow(light / MID_GREY, vec3(lens.contrast));
    return light / (1.0 + SHOULDER * light);
}

// Copies the picture unchanged, for the passes that keep UI out of the lens.
@fragment
fn copy(in: FullscreenVertexOutput) -> @location(0) vec4<f32> {
    return textureLoad(picture, vec2<u32>(in.position.xy), 0);
}

@fragment
fn apply_lens(in: FullscreenVertexOutput) -> @location(0) vec4<f32> {
    var coords = (in.uv - lens.center) / lens.half_size;
    // A pixel outside the viewport belongs to another camera of a split screen, so pass it through unchanged.
    if any(abs(coords) > vec2(1.0)) {
        return textureSampleLevel(picture, picture_sampler, in.uv, 0.0);
    }

    if lens.corner_angle > 0.0 {
        let half_extents = vec2(lens.aspect, 1.0);
        let radius = max(length(coords * half_extents) / length(half_extents), 1e-3);
        coords *= tan(radius * lens.corner_angle) / (radius * tan(lens.corner_angle));
    }
    coords = (coords + lens.skew * coords.y) / lens.overscan;
    var color = sample_picture(coords);
    if lens.chromatic_aberration > 0.0 {
        color = vec4(sample_with_aberration(coords), color.a);
    }

    // Add the grain to the square root of the colour, so that it looks equally strong in shadow and in light.
    let corner = round((lens.center - lens.half_size) * vec2<f32>(textureDimensions(picture)));
    let grainy = sqrt(color_grade(color.rgb, coords)) + lens.grain * noise(vec2<u32>(in.position.xy - corner));
    return vec4(grainy * max(grainy, vec3(0.0)), color.a);
}
