//! The timestamp in the corner of the picture.

use bevy::prelude::*;

/// Put on a body camera, this shows a recording mark and a running timestamp in its top right corner.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct RecordingOverlay {
    /// A line under the timestamp, such as the device's name. Default: none.
    pub label: String,
    /// The date and time at which the game's clock read zero, in seconds since 1970. Without it the
    /// timestamp is the game's clock alone. Default: none.
    pub epoch: Option<u32>,
}

#[derive(Component)]
#[relationship(relationship_target = Caption)]
pub(crate) struct CaptionOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = CaptionOf, linked_spawn)]
pub(crate) struct Caption(Entity);

pub(crate) fn show_captions(
    cameras: Query<(Entity, &RecordingOverlay, &crate::LensView, Option<&Caption>)>,
    mut captions: Query<(Entity, &CaptionOf, &mut Text, &mut UiTargetCamera)>,
    time: Res<Time<Virtual>>,
    mut commands: Commands,
) {
    for (caption, camera, ..) in &captions {
        if !cameras.contains(camera.0) {
            commands.entity(caption).despawn();
        }
    }
    for (camera, overlay, view, caption) in &cameras {
        // On the last camera of a stack, or a later one would bend it.
        let target = UiTargetCamera(view.host.unwrap_or(camera));
        let text = Text(format!(
            "REC  {}\n{}",
            timestamp(overlay.epoch, time.elapsed().as_secs()),
            overlay.label
        ));
        if let Some(Ok((_, _, mut shown, mut shown_on))) =
            caption.map(|caption| captions.get_mut(caption.0))
        {
            shown.set_if_neq(text);
            shown_on.set_if_neq(target);
            continue;
        }
        commands.spawn((
            CaptionOf(camera),
            text,
            target,
            TextFont::from_font_size(16.0),
            TextLayout::justify(Justify::Right),
            TextShadow { offset: Vec2::ONE, ..default() },
            Node { position_type: PositionType::Absolute, top: px(14), right: px(18), ..default() },
        ));
    }
}

fn timestamp(epoch: Option<u32>, elapsed: u64) -> String {
    let seconds = u64::from(epoch.unwrap_or(0)) + elapsed;
    let (hours, minutes) = (seconds / 3600, seconds / 60 % 60);
    if epoch.is_none() {
        return format!("{hours:02}:{minutes:02}:{:02}", seconds % 60);
    }
    let (mut year, mut month, mut day) = (1970_u64, 1, hours / 24);
    loop {
        let is_leap =
            year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
        let length = match month {
            2 => 28 + u64::from(is_leap),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        if day < length {
            return format!(
                "{year}-{month:02}-{:02} {:02}:{minutes:02}:{:02}",
                day + 1,
                hours % 24,
                seconds % 60
            );
        }
        (year, month, day) = (year + month / 12, month % 12 + 1, day - length);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_timestamp_runs_over_a_leap_day() {
        assert_eq!(timestamp(Some(1_709_251_190), 9), "2024-02-29 23:59:59");
        assert_eq!(timestamp(Some(1_709_251_190), 10), "2024-03-01 00:00:00");
        assert_eq!(timestamp(None, 90_061), "25:01:01");
    }
}
