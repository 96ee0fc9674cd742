//! Adds what each object's properties say to its plan. Where an extension has spoken, that stands.

use avian3d::prelude::*;
use bevy::{math::Affine3A, platform::collections::HashMap, prelude::*};
use gltf::Document;
use planetwalk_gravity::GravityShape;

use super::{
    fields,
    outline::Outline,
    vocabulary::{Form, Properties},
    words::Choice,
};
use crate::{
    plan::{LevelPlan, Motion, NodePlan, Solid, matrix},
    shapes::Triangles,
};

/// That of a prop without a `mass`, in kg/m³. Avian's own would let a walker kick a boulder away.
const DENSITY: f32 = 100.0;

struct Objects<'o> {
    meshes: &'o [Triangles],
    outlines: Vec<Outline>,
    colliders: HashMap<(Option<usize>, Form), Option<Collider>>,
    nodes: &'o mut [NodePlan],
}

/// What an object takes over from those above it.
#[derive(Clone, Copy)]
struct Inherited {
    placing: Affine3A,
    is_solid: bool,
    is_in_prop: bool,
}

pub(crate) fn read(document: &Document, meshes: &[Triangles], plan: &mut LevelPlan) {
    // A file with colliders of its own has chosen what is solid.
    let has_colliders = |node: gltf::Node| {
        let bodies =
            ["KHR_physics_rigid_bodies", "OMI_physics_body"].map(|it| node.extension_value(it));
        bodies.into_iter().flatten().any(|body| body.get("collider").is_some())
    };
    let is_solid = !document.nodes().any(has_colliders);
    let outlines = meshes.iter().map(Outline::of).collect();
    let mut objects = Objects { meshes, outlines, colliders: default(), nodes: &mut plan.nodes };
    for root in document.nodes() {
        if objects.nodes[root.index()].parent.is_none() {
            objects.read(
                &root,
                Inherited { placing: Affine3A::IDENTITY, is_solid, is_in_prop: false },
            );
        }
    }
}

impl Objects<'_> {
    fn read(&mut self, node: &gltf::Node, above: Inherited) {
        let mut plan = std::mem::take(&mut self.nodes[node.index()]);
        let mut said = Properties::default();
        // People put them on the mesh's tab as readily as on the object's.
        node.mesh().iter().for_each(|mesh| said.take_in(mesh.extras(), &mut plan.warnings));
        said.take_in(node.extras(), &mut plan.warnings);

        let kind = said.body.or_usually(RigidBody::Dynamic);
        let kind = kind
            .or((said.body == Choice::Unsaid && said.mass.is_some()).then_some(RigidBody::Dynamic));
        plan.motion =
            plan.motion.or(kind.map(|kind| Motion { kind, mass: said.mass, ..default() }));
        let here = Inherited {
            placing: above.placing * matrix(node),
            is_solid: match said.collider {
                Choice::Unsaid => above.is_solid || kind.is_some(),
                choice => choice != Choice::No,
            },
            is_in_prop: plan.motion.as_ref().map_or(above.is_in_prop, |it| it.kind.is_dynamic()),
        };
        self.fit(node, &said, here, &mut plan);
        plan.surface = said.surface.or_usually(default());
        (plan.is_ladder, plan.is_one_way) = (said.is_ladder, said.is_one_way);
        (plan.is_spawn_point, plan.is_hidden) = (said.is_spawn_point, said.is_hidden);
        self.nodes[node.index()] = plan;
        node.children().for_each(|child| self.read(&child, here));
    }

    fn fit(&mut self, node: &gltf::Node, said: &Properties, here: Inherited, plan: &mut NodePlan) {
        let mesh = node.mesh().map(|mesh| mesh.index());
        let outline = mesh.map_or(Outline::EMPTY, |mesh| self.outlines[mesh]);
        let axes = here.placing.matrix3;
        let scale = vec3(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
        let scale = scale.max(Vec3::splat(1e-6));
        plan.water = fields::water(said, &outline, scale);

        let mut make = |form, is_asked_for: bool| {
            let make = || outline.collider(form, mesh.map(|mesh| &self.meshes[mesh]));
            let made = self.colliders.entry((mesh, form)).or_insert_with(make).clone();
            if made.is_none() && is_asked_for {
                plan.warnings.push("It has no collider: its mesh has a size of zero".into());
            }
            made
        };
        let trigger = said.trigger.or_usually(Form::Hull).and_then(|form| make(form, true));
        let usual = match (said.is_ladder, here.is_in_prop) {
            (true, _) => Form::Box,
            (_, true) => Form::Hull,
            _ => Form::Mesh,
        };
        let is_volume = plan.water.is_some() || trigger.is_some() || plan.trigger.is_some();
        // An empty that only groups others passes the word on to them.
        let is_group = mesh.is_none() && node.children().len() > 0;
        let is_implied = said.collider == Choice::Unsaid;
        let form = match said.collider {
            _ if plan.solid.is_some() => None,
            Choice::Unsaid if said.is_ladder && !is_group => Some(usual),
            Choice::Unsaid if is_volume || said.is_spawn_point || node.skin().is_some() => None,
            Choice::Unsaid => mesh.and(here.is_solid.then_some(usual)),
            Choice::Yes if is_group => None,
            choice => choice.or_usually(usual),
        };
        let solid = form.and_then(|form| make(form, !is_implied));

        let mut field = fields::gravity(said, &outline, scale, mesh.is_none());
        let lacks_shape = solid.is_none() && plan.solid.is_none() && mesh.is_some();
        if let Some(field) = field.as_mut().filter(|it| it.settings.shape == GravityShape::Collider)
        {
            field.shape = lacks_shape.then(|| make(Form::Mesh, true)).flatten();
        }
        plan.field = plan.field.take().or(field);
        plan.trigger = plan.trigger.take().or(trigger.map(Solid::new));
        let density = here.is_in_prop.then_some(DENSITY);
        plan.solid =
            plan.solid.take().or(solid.map(|it| Solid { density, is_implied, ..Solid::new(it) }));
    }
}
