//! The mesh of a leaning head stays out of walls.

use bevy::mesh::{
    VertexAttributeValues,
    skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
};
use planetwalk_movement::model::VisibleBody;

use super::support::*;
use crate::support::{harness::*, scenes::*};

impl Sim {
    /// Where the vertices of a figure's head are drawn on the stage.
    fn head_vertices(&self, figure: Figure) -> Vec<Vec3> {
        let (world, head) = (self.world(), self.get::<VisibleBody>(figure.walker).head);
        let head = [vec![head], self.bones(head)].concat();
        let mut points = Vec::new();
        for entity in self.bones(figure.model) {
            let Some(mesh) = world.get::<Mesh3d>(entity) else { continue };
            let mesh = world.resource::<Assets<Mesh>>().get(mesh).unwrap();
            let positions = mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
            let positions = positions.iter().copied().map(Vec3::from);
            let (
                Some(skin),
                Some(VertexAttributeValues::Uint16x4(joints)),
                Some(VertexAttributeValues::Float32x4(weights)),
            ) = (
                world.get::<SkinnedMesh>(entity),
                mesh.attribute(Mesh::ATTRIBUTE_JOINT_INDEX),
                mesh.attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT),
            )
            else {
                let pose = self.get::<GlobalTransform>(entity);
                points.extend(positions.filter(|_| head.contains(&entity)).map(|it| *pose * it));
                continue;
            };
            let bindposes = world.resource::<Assets<SkinnedMeshInverseBindposes>>();
            let bindposes = bindposes.get(&skin.inverse_bindposes).unwrap();
            let bones =
                Vec::from_iter(skin.joints.iter().zip(bindposes.iter()).map(|(bone, bind)| {
                    (head.contains(bone), self.get::<GlobalTransform>(*bone).to_matrix() * *bind)
                }));
            for (position, (joints, weights)) in positions.zip(joints.iter().zip(weights)) {
                let influences = || joints.iter().map(|it| &bones[usize::from(*it)]).zip(weights);
                if influences().any(|(bone, weight)| bone.0 && *weight > 0.5) {
                    let moved = influences()
                        .map(|(bone, weight)| bone.1.transform_point3(position) * *weight);
                    points.push(moved.sum());
                }
            }
        }
        points.into_iter().map(|point| self.on_stage(point)).collect()
    }
}

/// `dress` is called on each figure once it is ready.
pub fn lean_at_a_wall(fps: f64, model: CharacterModel, dress: impl Fn(&mut Sim, Figure)) {
    let mut sim = rig_stage(fps);
    sim.floor();
    sim.block([0.0, 0.0, -90.0], [1.0, 3.0, 90.0]);
    let cases = pairs([0.305, 0.55], [0.0, -0.6, 0.6]);
    let figures = Vec::from_iter(cases.into_iter().map(|(gap, yaw)| {
        let walker = sim.character(model.clone(), Vec3::NEG_X * gap);
        sim.edit::<Look>(walker).yaw = yaw;
        let figure = sim.figure_of(walker);
        dress(&mut sim, figure);
        (figure, gap, yaw)
    }));
    let mut nearest = f32::MIN;
    for (lean, crouch, speed) in
        [(0.0, false, 0.0), (1.0, false, 0.0), (1.0, true, 1.0), (1.0, false, 1.0)]
    {
        for (figure, ..) in &figures {
            *sim.intent(figure.walker) = WalkIntent { lean, crouch, ..default() };
            sim.walk(figure.walker, Vec3::NEG_Z * speed);
        }
        sim.watch(0.7, |sim| {
            for (figure, gap, yaw) in &figures {
                let reach = largest(sim.head_vertices(*figure).iter().map(|point| point.x));
                assert!(reach < 0.002, "{reach} m into the wall, from {gap} m at a yaw of {yaw}");
                nearest = nearest.max(reach);
            }
        });
    }
    assert!(nearest > -0.05, "the head stays {nearest} m from the wall");
}

#[test]
fn a_head_in_a_large_helmet_stays_out_of_a_wall() {
    let folder = Scratch::new();
    let hero = CharacterModel::new(save(&folder, "hero.glb", &CharacterFile::hero()));
    for (fps, helmet) in
        [(30.0, Mesh::from(Cuboid::new(0.44, 0.44, 0.5))), (90.0, Sphere::new(0.36).into())]
    {
        lean_at_a_wall(fps, hero.clone(), |sim, figure| {
            let helmet = sim.world_mut().resource_mut::<Assets<Mesh>>().add(helmet.clone());
            let head = sim.bone(figure.model, "head");
            sim.spawn((Mesh3d(helmet), at(0.0, 0.15, 0.0), ChildOf(head)));
            let spine = *sim.get::<SpineBone>(figure.walker);
            sim.insert(figure.walker, spine);
        });
    }
}
