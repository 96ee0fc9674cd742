//! Finds the character that a model is attached to (`owner` in the code), and works out [`CharacterSpace`] from the
//! character's rendered pose.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, math::Affine3A, prelude::*};
use planetwalk_collision::{WorldPoses, ground::Stance};
use planetwalk_core::Lineage;
use planetwalk_gravity::GravityField;
use planetwalk_movement::{
    EasedPoses, WalkerMotion,
    model::{GroundAlignment, ModelOwners, StanceHistory},
};

use super::{foot_placement::rendered_pose, state::IkHistory};
use crate::bones::Bones;

/// The cosine of the largest angle (60°) by which a character's +Y can lean from the up vector. Beyond that angle,
/// leg IK assumes that the entity is the root of a model file that is turned on its side, and ignores its rotation.
const MIN_LEAN_COSINE: f32 = 0.5;

/// Computes the [`CharacterSpace`] of any model.
#[derive(SystemParam)]
pub(crate) struct CharacterSpaces<'w, 's> {
    pub bones: Bones<'w, 's>,
    pub poses: WorldPoses<'w, 's>,
    owners: ModelOwners<'w, 's>,
    interpolated: EasedPoses<'w, 's>,
    alignments: Query<'w, 's, &'static GroundAlignment>,
    bodies: Query<'w, 's, (&'static RigidBody, Has<GravityField>)>,
    motions: Query<'w, 's, &'static WalkerMotion>,
    time: Res<'w, Time>,
}

/// The space in which one model's legs are solved in this frame: upright, in metres, with its origin where the
/// character's feet would be on level ground.
pub(super) struct CharacterSpace {
    pub owner: Entity,
    pub stance: Stance,
    /// The rendered pose of character space in the world.
    pub to_world: Isometry3d,
    /// Converts a pose that is relative to the `owner` entity into this upright space. The pose must be in metres,
    /// because this transform does not apply `owner`'s scale.
    pub from_owner: Affine3A,
    pub floor: AnimationFloor,
    /// The body that the character moves with, such as a moving platform.
    pub carrier: Option<Entity>,
    /// The character's horizontal velocity relative to that body, in character space.
    pub velocity: Vec3,
    /// The number of times that the character has been teleported.
    pub teleports: u32,
}

/// The flat ground that a model's animation assumes. It tilts with the character and with slope alignment.
#[derive(Clone, Copy, Default)]
pub(super) struct AnimationFloor {
    /// A point on the floor, in character space.
    pub point: Vec3,
    /// Rotates the model's untilted axes, in which the floor's normal is +Y, into character space.
    pub rotation: Quat,
}

impl AnimationFloor {
    pub fn normal(&self) -> Vec3 {
        self.rotation * Vec3::Y
    }

    /// The distance of a `point` above the floor.
    pub fn height_of(&self, point: Vec3) -> f32 {
        (point - self.point).dot(self.normal())
    }
}

impl CharacterSpace {
    /// Starts this frame's history, with no feet and no ground yet.
    pub fn new_history(&self, weight: f32) -> IkHistory {
        let Self { to_world: root, teleports, stance: Stance { field, .. }, .. } = *self;
        IkHistory {
            feet: default(),
            root,
            ground: None,
            field,
            teleports,
            glide: default(),
            weight,
        }
    }
}

impl CharacterSpaces<'_, '_> {
    /// The slope alignment of `entity`, if it is being aligned.
    fn alignment(&self, entity: Entity) -> Option<&GroundAlignment> {
        self.alignments.get(entity).ok().filter(|alignment| alignment.settings.is_some())
    }

    /// Returns the character that `model` is attached to, and the slope-aligned entity that tilts its hips, if there is
    /// one.
    ///
    /// The character is the first of these that exists: a walker at or above the model, the entity that the
    /// slope-aligned entity is attached to, a moving rigid body that the model is or is attached to, and the model
    /// itself.
    fn find_owner(&self, model: Entity, hips: Entity) -> (Entity, Option<Entity>) {
        let mut below_body = self.bones.lineage(hips).take_while(|it| !self.bodies.contains(*it));
        let aligned = below_body.find(|above| self.alignment(*above).is_some());
        let walker = self.bones.lineage(model).find(|above| self.motions.contains(*above));
        let owner_of = |entity: Entity| self.owners.owner_of(entity).entity;
        let body = || {
            let body = if self.bodies.contains(model) { model } else { owner_of(model) };
            // A static body or a planet doesn't count as the character: a model that is its child merely stands on
            // it.
            let can_own = |(kind, has_field): (&RigidBody, bool)| !kind.is_static() && !has_field;
            self.bodies.get(body).is_ok_and(can_own).then_some(body)
        };
        let owner = walker.or_else(|| aligned.map(owner_of)).or_else(body).unwrap_or(model);
        (owner, aligned.filter(|aligned| *aligned != owner))
    }

    /// Returns the character space of `model` in this frame, or `None` if its character's pose is not finite.
    pub(super) fn get(
        &self,
        model: Entity,
        hips: Entity,
        previous: Option<&IkHistory>,
    ) -> Option<CharacterSpace> {
        let (owner, aligned) = self.find_owner(model, hips);
        let alignment = aligned.and_then(|aligned| self.alignment(aligned));
        let history = StanceHistory {
            field: previous.and_then(|previous| previous.field),
            ground: previous.and_then(|previous| Some(previous.ground?.entity)),
        };
        let settings = alignment.and_then(|alignment| alignment.settings).unwrap_or_default();
        let stance = self.owners.stance(aligned.unwrap_or(model), owner, &settings, history)?;

        // `stance` describes the character's physics pose, but IK works on the rendered pose. So take only the
        // character's tilt from upright and the depth of its feet from `stance`, and apply them to the rendered pose.
        let pose = rendered_pose(&self.poses, owner);
        let to_character = stance.upright.inverse() * stance.rotation;
        let rotation = (pose.rotation * to_character.inverse()).normalize();
        let depth = Vec3::Y * stance.feet_depth;
        let to_world = Isometry3d::new(Vec3::from(pose.translation) - rotation * depth, rotation);
        let from_owner = Isometry3d::new(depth, to_character);
        let tilted =
            from_owner * alignment.map_or(Isometry3d::IDENTITY, |it| it.rendered_tilt(&self.time));
        let floor = AnimationFloor { point: tilted * -depth, rotation: tilted.rotation };
        let (carrier, teleports) =
            self.interpolated.carrier_and_teleports(owner).unwrap_or_default();
        let velocity = self.motions.get(owner).map_or(Vec3::ZERO, |motion| motion.velocity);
        Some(CharacterSpace {
            owner,
            stance,
            to_world,
            from_owner: from_owner.into(),
            floor: if floor.normal().y > MIN_LEAN_COSINE { floor } else { default() },
            carrier: stance.support.body().or(carrier).or(history.ground),
            velocity: (stance.upright.inverse() * velocity).with_y(0.0),
            teleports,
        })
    }
}
