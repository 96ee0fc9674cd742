//! Gathers what is said about one object. Each of these sources wins over those before it:
//!
//! 1. A Godot suffix in its name, `KHR_node_visibility` and `OMI_spawn_point`.
//! 2. The custom properties of its mesh. People set them in Blender's mesh tab as readily as in the object tab.
//! 3. Its own custom properties.
//! 4. The physics extensions.
//! 5. The game's rules.

use avian3d::prelude::*;
use gltf::{Mesh, Node};

use super::{
    rules::{self, CheckedRule},
    schema::Properties,
    suffixes::Suffix,
    values::Choice,
};
use crate::physics_description::{NodePlan, name_of};

/// The settings of one object.
pub(super) struct Settings {
    /// The properties from all sources but the physics extensions.
    pub properties: Properties,
    /// The properties from the rules alone.
    pub by_rules: Properties,
    pub suffix: Suffix,
    /// Whether `KHR_node_visibility` hides the object, and no property says otherwise.
    pub is_invisible: bool,
}

impl Settings {
    /// The settings of an ordinary object.
    pub fn of_object(object: &Node, rules: &[CheckedRule], warnings: &mut Vec<String>) -> Self {
        Self::read(object, object.mesh(), object.index(), rules, warnings)
    }

    /// The settings of a node with instances: those that hold for all of them together, and for its other children.
    pub fn of_batch(
        batch: &Node,
        any_instance: &Node,
        rules: &[CheckedRule],
        warnings: &mut Vec<String>,
    ) -> Self {
        let all = Self::read(batch, any_instance.mesh(), batch.index(), rules, warnings);
        let shared = |all: &Properties| Properties {
            collider: if let Choice::Is(_) = all.collider { Choice::Unset } else { all.collider },
            body: if moves_as_one(all) { all.body } else { Choice::Unset },
            surface: all.surface,
            is_hidden: all.is_hidden,
            autoplay: all.autoplay.clone(),
            ..Properties::default()
        };
        let (properties, by_rules) = (shared(&all.properties), shared(&all.by_rules));
        let suffix = Suffix { is_left_out: all.suffix.is_left_out, ..Suffix::default() };
        Self { properties, by_rules, suffix, ..all }
    }

    /// The settings of one instance, which are those of its `batch`, except for what the instance inherits.
    pub fn of_instance(batch: &Node, instance: &Node, rules: &[CheckedRule]) -> Self {
        // The batch has given the warnings.
        let mut settings =
            Self::read(batch, instance.mesh(), instance.index(), rules, &mut Vec::new());
        if moves_as_one(&settings.properties) {
            (settings.properties.body, settings.properties.mass) = (Choice::Unset, None);
        }
        settings.properties.autoplay = None;
        Self { is_invisible: false, ..settings }
    }

    /// Reads the settings of `object` as if it had this `mesh`. The rules for the node `other` count too.
    fn read(
        object: &Node,
        mesh: Option<Mesh>,
        other: usize,
        rules: &[CheckedRule],
        warnings: &mut Vec<String>,
    ) -> Self {
        let mut suffix = Suffix::of(&name_of(object), mesh.as_ref());
        let mut properties = Properties {
            body: if suffix.is_dynamic { Choice::Yes } else { Choice::Unset },
            is_spawn_point: object.extension_value("OMI_spawn_point").is_some(),
            ..Properties::default()
        };
        mesh.iter().for_each(|mesh| properties.read_extras(mesh.extras(), warnings));
        properties.read_extras(object.extras(), warnings);

        let (mut by_rules, in_file) = (Properties::default(), properties.collider);
        for properties in [&mut by_rules, &mut properties] {
            rules::apply(rules, [object.index(), other], properties);
        }
        // A number for `gravity` is a strength, which a rule must be able to give where the file has one.
        properties.strength = by_rules.strength.or(properties.strength);
        if let (Choice::Yes, Choice::Is(_)) = (properties.collider, in_file) {
            properties.collider = in_file;
        }

        let visibility = object.extension_value("KHR_node_visibility");
        let is_invisible =
            properties.is_hidden.is_none() && visibility.is_some_and(|it| it["visible"] == false);
        suffix.is_mesh_hidden &= properties.is_hidden.is_none();
        Self { properties, by_rules, suffix, is_invisible }
    }

    /// Takes out of `plan` what a physics extension asked for and a rule overrides.
    pub fn override_extensions(&self, plan: &mut NodePlan) {
        let rules = &self.by_rules;
        plan.solid.take_if(|_| matches!(rules.collider, Choice::No | Choice::Is(_)));
        plan.trigger.take_if(|_| matches!(rules.trigger, Choice::No | Choice::Is(_)));
        plan.field.take_if(|_| rules.gravity != Choice::Unset);
        plan.motion.take_if(|_| rules.body == Choice::No);
        if let Some(motion) = &mut plan.motion {
            motion.kind = rules.body.resolve(RigidBody::Dynamic).unwrap_or(motion.kind);
            motion.mass = rules.mass.or(motion.mass);
        }
        if let Some(field) = plan.field.as_mut().map(|field| &mut field.settings) {
            field.strength = rules.strength.unwrap_or(field.strength);
            field.priority = rules.priority.unwrap_or(field.priority);
        }
    }
}

/// Whether a node's instances are parts of one body. Dynamic ones are separate bodies instead.
fn moves_as_one(properties: &Properties) -> bool {
    properties.body_kind() != Some(RigidBody::Dynamic)
}
