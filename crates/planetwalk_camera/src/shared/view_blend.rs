//! Shows what a body or a chase camera asks for, and blends when one takes over from the other.

use bevy::prelude::*;
use planetwalk_core::math::smooth_step;

use crate::{
    CameraRig,
    rig::{Blend, Framing, Viewpoint},
    target::Target,
    walls::Surroundings,
};

pub(crate) fn show_framings(
    mut rigs: Query<&mut CameraRig>,
    surroundings: Surroundings,
    time: Res<Time<Real>>,
) {
    for mut rig in rigs.iter_mut().filter(|rig| rig.wanted.is_some()) {
        let Some(mut framing) = rig.wanted.take() else {
            continue;
        };
        let shown = rig.framing.filter(|shown| shown.target.entity == framing.target.entity);
        let blend = shown.and_then(|shown| Blend::on_switch(&shown, &framing).or(rig.blend));
        rig.blend = blend
            .map(|blend| Blend { age: blend.age + time.delta_secs(), ..blend })
            .filter(|blend| blend.age < blend.duration);
        if let Some(blend) = rig.blend {
            blend.mix_into(&mut framing, &surroundings);
        }
        rig.framing = Some(framing);
    }
}

fn gaze_of(target: &Target) -> Transform {
    let rotation = target.frame * target.look.unwrap_or_default().rotation();
    Transform::from_translation(target.axis[0]).with_rotation(rotation.normalize())
}

impl Blend {
    fn on_switch(shown: &Framing, wanted: &Framing) -> Option<Self> {
        let ((Viewpoint::Chase { blend_time, sight }, Viewpoint::Body)
        | (Viewpoint::Body, Viewpoint::Chase { blend_time, sight })) =
            (shown.viewpoint, wanted.viewpoint)
        else {
            return None;
        };
        let gaze = gaze_of(&shown.target);
        let to_gaze = gaze.rotation.inverse();
        let pose =
            Transform::from_translation(to_gaze * (shown.pose.translation - gaze.translation))
                .with_rotation(to_gaze * shown.pose.rotation);
        Some(Self { pose, fov: shown.fov, lens: shown.lens, sight, age: 0.0, duration: blend_time })
    }

    fn mix_into(&self, framing: &mut Framing, surroundings: &Surroundings) {
        let (gaze, share) = (gaze_of(&framing.target), smooth_step(self.age / self.duration));
        let left = gaze * self.pose;
        let out = left.translation.lerp(framing.pose.translation, share) - gaze.translation;
        let room =
            surroundings.walls(&framing.target, self.sight).free_fraction(gaze.translation, out);
        framing.pose.translation = gaze.translation + out * room;
        framing.pose.rotation = left.rotation.slerp(framing.pose.rotation, share).normalize();
        framing.fov = self.fov.lerp(framing.fov, share);
        framing.lens = self.lens.lerp(framing.lens, share);
    }
}
