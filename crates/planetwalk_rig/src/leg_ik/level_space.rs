//! Finds whose model a rig is, and how that owner is drawn in this frame.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, math::Affine3A, prelude::*};
use planetwalk_collision::WorldPoses;
use planetwalk_gravity::GravityField;
use planetwalk_movement::{EasedPoses, WalkerMotion};
use planetwalk_slope::{Owners, SlopeAlign, SlopeFit, Stance};

use super::{ground::drawn, state::Memory};
use crate::bones::Bones;

/// An owner whose +Y has less than this along up is a file's root that is turned on its side, and no leaning body.
const LEANING: f32 = 0.5;

#[derive(SystemParam)]
pub(crate) struct Standings<'w, 's> {
    pub bones: Bones<'w, 's>,
    pub poses: WorldPoses<'w, 's>,
    owners: Owners<'w, 's>,
    eased: EasedPoses<'w, 's>,
    aligned: Query<'w, 's, (&'static SlopeAlign, &'static SlopeFit)>,
    bodies: Query<'w, 's, (&'static RigidBody, Has<GravityField>)>,
    motions: Query<'w, 's, &'static WalkerMotion>,
    time: Res<'w, Time>,
}

pub(super) struct Standing {
    pub owner: Entity,
    pub stance: Stance,
    /// The level frame in the world.
    pub level: Isometry3d,
    /// From the owner's axes in metres to that frame.
    pub from_owner: Affine3A,
    /// The ground that the model's animation takes to be there: a point on it in the level frame, and how it is
    /// turned from the owner's axes.
    pub floor: (Vec3, Quat),
    /// The body that the owner moves with.
    pub carrier: Option<Entity>,
    /// Over that body, in the level frame.
    pub velocity: Vec3,
    pub teleports: u32,
}

impl Standing {
    /// A memory of this, with no feet yet.
    pub fn remember(&self, weight: f32) -> Memory {
        let Self { level, teleports, stance: Stance { field, .. }, .. } = *self;
        Memory { tracks: default(), level, ground: None, field, teleports, weight }
    }
}

impl Standings<'_, '_> {
    /// The walker above `model`, or whatever else its `SlopeAlign` tilts for, or a body that it is the child of.
    /// Failing those it stands by itself. Also returns the entity with that `SlopeAlign`.
    fn owner(&self, model: Entity, hips: Entity) -> (Entity, Option<Entity>) {
        let mut in_body = self.bones.lineage(hips).take_while(|it| !self.bodies.contains(*it));
        let aligned = in_body.find(|above| self.aligned.contains(*above));
        let walker = self.bones.lineage(model).find(|above| self.motions.contains(*above));
        let body = || {
            let body = if self.bodies.contains(model) { model } else { self.owners.of(model).0 };
            let moves = |(kind, is_world): (&RigidBody, bool)| !kind.is_static() && !is_world;
            self.bodies.get(body).is_ok_and(moves).then_some(body)
        };
        let owner =
            walker.or_else(|| Some(self.owners.of(aligned?).0)).or_else(body).unwrap_or(model);
        (owner, aligned.filter(|aligned| *aligned != owner))
    }

    pub(super) fn get(
        &self,
        model: Entity,
        hips: Entity,
        old: Option<&Memory>,
    ) -> Option<Standing> {
        let (owner, aligned) = self.owner(model, hips);
        let (plain, align) =
            (SlopeAlign::default(), aligned.and_then(|it| self.aligned.get(it).ok()));
        let (field, ground) =
            old.map_or((None, None), |old| (old.field, old.ground.map(|it| it.0)));
        let settings = align.map_or(&plain, |(settings, _)| settings);
        let stance =
            self.owners.stance(aligned.unwrap_or(model), owner, settings, (field, ground))?;

        let (pose, to_level) =
            (drawn(&self.poses, owner), stance.upright.inverse() * stance.rotation);
        let (rotation, depth) =
            ((pose.rotation * to_level.inverse()).normalize(), Vec3::Y * stance.feet_depth);
        let level = Isometry3d::new(Vec3::from(pose.translation) - rotation * depth, rotation);
        let from_owner = Isometry3d::new(depth, to_level);
        let tilted =
            from_owner * align.map_or(Isometry3d::IDENTITY, |(_, fit)| fit.drawn_move(&self.time));
        let floor = (tilted * -depth, tilted.rotation);
        let eased = self.eased.get(owner);
        let velocity = self.motions.get(owner).map_or(Vec3::ZERO, |motion| motion.velocity);
        Some(Standing {
            owner,
            stance,
            level,
            from_owner: from_owner.into(),
            floor: if (floor.1 * Vec3::Y).y > LEANING { floor } else { default() },
            carrier: stance
                .walkers_ground
                .flatten()
                .or(eased.and_then(|it| it.carrier()))
                .or(ground),
            velocity: (stance.upright.inverse() * velocity).with_y(0.0),
            teleports: eased.map_or(0, |eased| eased.teleports),
        })
    }
}
