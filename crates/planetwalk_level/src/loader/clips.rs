//! Reads the keyframes of a file's clips. A damaged channel is left out with a warning, and taken out of the file,
//! because Bevy's loader would panic on it.

use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use bevy::prelude::*;
use gltf::{
    Accessor, Document,
    accessor::{DataType, Dimensions},
    animation::{Channel, Interpolation, Property, util::ReadOutputs},
    json::validation::Checked,
};

use super::{
    file_json::{FileJson, Object},
    files::LinkedFiles,
};
use crate::{
    GltfLevelError,
    animation::{Clip, Curve, NodeCurves},
    physics_description::name_of,
};

/// The most keyframe values that a file may have. They count once for each channel that uses them.
const MAX_KEYFRAMES: usize = 20_000_000;

/// The contents of the buffers that hold keyframes, by index.
type Buffers<'b> = BTreeMap<usize, Cow<'b, [u8]>>;

/// Reads all clips, indexed as the file's animations are.
pub(super) async fn read(
    json: &mut FileJson<'_>,
    document: &Document,
    files: &LinkedFiles<'_>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Clip>, GltfLevelError> {
    let mut buffers = Buffers::new();
    for buffer in used_buffers(document)?.into_values() {
        buffers.insert(buffer.index(), files.read_buffer(&buffer, json.binary_chunk()).await?);
    }
    let (mut clips, mut damaged) = (Vec::new(), Vec::new());
    for (animation, raw) in document.animations().zip(&document.as_json().animations) {
        let index = animation.index();
        let name = animation.name().map_or_else(|| format!("Animation{index}"), str::to_owned);
        let (mut nodes, mut duration) = (BTreeMap::<_, NodeCurves>::new(), 0.0_f32);
        for (channel, raw) in animation.channels().zip(&raw.channels) {
            // The `gltf` crate doesn't validate a channel's target, and panics on a bad one.
            let node = document.nodes().nth(raw.target.node.value());
            let read = match (&node, raw.target.path) {
                (None, _) => Err("its node's index is out of range"),
                (_, Checked::Invalid) => Err("its path is unknown"),
                (_, Checked::Valid(property)) => read_curve(&channel, property, &buffers),
            };
            let curve = match read {
                Ok(curve) => curve,
                Err(cause) => {
                    let node = node.map(|it| format!(" for node `{}`", name_of(&it)));
                    let (channel, node) = (channel.index(), node.unwrap_or_default());
                    warnings.push(format!(
                        "Clip `{name}`: channel {channel}{node} is left out: {cause}"
                    ));
                    damaged.push((index, channel));
                    continue;
                }
            };
            duration = curve.times.iter().copied().fold(duration, f32::max);
            let node = raw.target.node.value();
            match channel.target().property() {
                Property::Translation => nodes.entry(node).or_default().translation = Some(curve),
                Property::Rotation => nodes.entry(node).or_default().rotation = Some(curve),
                Property::Scale => nodes.entry(node).or_default().scale = Some(curve),
                Property::MorphTargetWeights => {}
            }
        }
        duration -= trim_first_frame(&mut nodes);
        let nodes = nodes.into_iter().map(|(node, curves)| (node, Arc::new(curves))).collect();
        clips.push(Clip { name, duration, nodes });
    }
    remove_channels(json, &damaged)?;
    Ok(clips)
}

/// Starts a clip at its first keyframe if that is one frame in, as Blender's are. Its loop would otherwise stand still for
/// that frame. Returns the seconds that were cut.
fn trim_first_frame(nodes: &mut BTreeMap<usize, NodeCurves>) -> f32 {
    const LONGEST_FRAME: f32 = 0.1;
    let curves =
        nodes.values_mut().flat_map(|it| [&mut it.translation, &mut it.rotation, &mut it.scale]);
    let times = Vec::from_iter(curves.flatten().flat_map(|curve| &mut curve.times));
    let start = times.iter().map(|time| **time).reduce(f32::min);
    let start = start.filter(|it| (0.0..=LONGEST_FRAME).contains(it)).unwrap_or(0.0);
    times.into_iter().for_each(|time| *time -= start);
    start
}

/// The buffers that hold keyframes, by index. Fails if there are too many keyframes.
fn used_buffers(document: &Document) -> Result<BTreeMap<usize, gltf::Buffer<'_>>, GltfLevelError> {
    let (mut buffers, mut count) = (BTreeMap::new(), 0_usize);
    for sampler in document.animations().flat_map(|it| it.channels()).map(|it| it.sampler()) {
        count = count.saturating_add(sampler.input().count().max(sampler.output().count()));
        for accessor in [sampler.input(), sampler.output()] {
            let sparse = accessor.sparse().map(|it| [it.indices().view(), it.values().view()]);
            let views = sparse.into_iter().flatten().chain(accessor.view());
            buffers.extend(views.map(|view| (view.buffer().index(), view.buffer())));
        }
    }
    (count <= MAX_KEYFRAMES).then_some(buffers).ok_or_else(|| {
        let message = format!("its clips have {count} keyframes, and the limit is {MAX_KEYFRAMES}");
        GltfLevelError::limit_exceeded(message)
    })
}

/// Reads and checks a channel's keyframes. The values of shape keys are only checked.
fn read_curve(
    channel: &Channel,
    property: Property,
    buffers: &Buffers,
) -> Result<Curve, &'static str> {
    let sampler = channel.sampler();
    let (input, output, interpolation) =
        (sampler.input(), sampler.output(), sampler.interpolation());
    let type_of = |accessor: &Accessor| (accessor.dimensions(), accessor.data_type());
    let has_right_type = match (property, type_of(&output)) {
        (_, (_, DataType::U32)) => false,
        (Property::Rotation, (dimensions, _)) => dimensions == Dimensions::Vec4,
        (Property::MorphTargetWeights, (dimensions, _)) => dimensions == Dimensions::Scalar,
        (_, found) => found == (Dimensions::Vec3, DataType::F32),
    };
    if !has_right_type || type_of(&input) != (Dimensions::Scalar, DataType::F32) {
        return Err("its times or its values are of the wrong type");
    }
    let expected = input.count() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
    let (count, is_weights) = (output.count(), property == Property::MorphTargetWeights);
    if count != expected && !(is_weights && count.is_multiple_of(expected)) {
        return Err("the numbers of its times and of its values don't match");
    }

    let reader = channel.reader(|it| buffers.get(&it.index()).map(|it| &**it));
    let (times, values) =
        reader.read_inputs().zip(reader.read_outputs()).ok_or("its keyframes are cut off")?;
    let times = Vec::from_iter(times.take(input.count()));
    let values: Vec<_> = match values {
        ReadOutputs::Translations(it) | ReadOutputs::Scales(it) => {
            it.take(count).map(|it| Vec3::from(it).extend(0.0)).collect()
        }
        ReadOutputs::Rotations(it) => it.into_f32().take(count).map(Vec4::from).collect(),
        ReadOutputs::MorphTargetWeights(it) => it.into_f32().take(count).map(Vec4::splat).collect(),
    };
    let curve = Curve { interpolation, is_rotation: property == Property::Rotation, times, values };
    let is_zero = |index| curve.key(index).try_normalize().is_none();
    if (curve.times.len(), curve.values.len()) != (input.count(), count) {
        Err("its keyframes are cut off")
    } else if !curve.times.iter().all(|it| it.is_finite()) || !curve.times.is_sorted() {
        Err("its times are not finite, or not in ascending order")
    } else if !curve.values.iter().all(|it| it.length_squared().is_finite()) {
        Err("a value is not finite")
    } else if curve.is_rotation && (0..curve.times.len()).any(is_zero) {
        Err("a rotation is zero")
    } else {
        Ok(curve)
    }
}

/// Removes channels from the file. Each is given by its animation's index and its own, in ascending order.
fn remove_channels(json: &mut FileJson, channels: &[(usize, usize)]) -> Result<(), GltfLevelError> {
    if channels.is_empty() {
        return Ok(());
    }
    let mut animations = json.list::<Object>("animations")?;
    for &(animation, channel) in channels.iter().rev() {
        let list = animations[animation].get_mut("channels").and_then(|it| it.as_array_mut());
        list.into_iter().for_each(|list| _ = list.remove(channel));
    }
    json.set_list("animations", &animations)
}
