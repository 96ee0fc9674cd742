//! The "REC" mark and the timestamp in the corner of the picture.

use bevy::prelude::*;

use super::distortion::LensView;

/// Shows a "REC" mark and a running timestamp in the top right corner of the picture. Put it on a camera that has a
/// [`Lens`](crate::Lens), as every [`BodyCam`](crate::BodyCam) does.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_camera::recording"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct RecordingOverlay {
    /// A line of text under the timestamp, such as the device's name. Default: none.
    pub label: String,
    /// The date and time at which the game's clock read zero, in seconds since 1970. With `None`, the timestamp shows
    /// only the game's clock, with no date. Default: `None`.
    pub epoch: Option<u32>,
}

/// Links the UI text of a [`RecordingOverlay`] to its camera.
#[derive(Component)]
#[relationship(relationship_target = Caption)]
pub(crate) struct CaptionOf(Entity);

/// Links a camera to the UI text of its [`RecordingOverlay`], which is despawned with the camera.
#[derive(Component)]
#[relationship_target(relationship = CaptionOf, linked_spawn)]
pub(crate) struct Caption(Entity);

/// Spawns and updates the UI text of each [`RecordingOverlay`], and despawns the text when the overlay is removed.
pub(crate) fn update_captions(
    cameras: Query<(Entity, &RecordingOverlay, &LensView, Option<&Caption>)>,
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
        // Show the text on the last camera of the stack, whose UI is drawn after the lens and so isn't distorted.
        let target = UiTargetCamera(view.last_camera.unwrap_or(camera));
        let text = Text(format!(
            "REC  {}\n{}",
            timestamp(overlay.epoch, time.elapsed().as_secs()),
            overlay.label
        ));
        if let Some(Ok((_, _, mut current_text, mut current_target))) =
            caption.map(|caption| captions.get_mut(caption.0))
        {
            current_text.set_if_neq(text);
            current_target.set_if_neq(target);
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

/// Formats the time `elapsed` seconds after `epoch` as `YYYY-MM-DD hh:mm:ss`, or with no epoch as `hh:mm:ss`.
fn timestamp(epoch: Option<u32>, elapsed: u64) -> String {
    let seconds = u64::from(epoch.unwrap_or(0)) + elapsed;
    let (hours, minutes) = (seconds / 3600, seconds / 60 % 60);
    if epoch.is_none() {
        return format!("{hours:02}:{minutes:02}:{:02}", seconds % 60);
    }
    // Count off whole months from January 1970 until `day` falls inside one.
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
