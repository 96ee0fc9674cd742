//! Debug gizmos for gravity fields, walkers, probes and the forces on balls.

use std::f32::consts::FRAC_PI_2;

use bevy::{color::palettes::tailwind::*, prelude::*};
use bevy_egui::egui;
use planetwalk_gravity::{
    GravityField, GravityRegion, GravitySampler, GravityShape, PlanetGravityPlugin,
};
use planetwalk_magnus::BallFlight;
use planetwalk_movement::{EasedPoses, Lean, LeanSettings, WalkerMotion, WalkerPlugin};
use planetwalk_slope::SlopeFit;

/// The length of an arrow in metres, for each m/s² of acceleration or m/s of velocity that it shows.
const ARROW_SCALE: f32 = 0.12;

/// Which debug gizmos are drawn, whether or not the panel is open. Default: none.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[doc(alias = "debug draw")]
pub struct InspectorGizmos {
    /// Draws each gravity field's shape and region, and a grid of gravity arrows in front of the camera.
    pub fields: bool,
    /// Draws each walker's axes and velocity, and its contacts with the ground, a wall and a ceiling.
    pub walkers: bool,
    /// Draws the two sideways rays with which each walker detects obstacles for its lean.
    pub lean_probes: bool,
    /// Draws the ground probes of slope alignment, and the normal that is fitted to them.
    pub slope_probes: bool,
    /// Draws the gravity, drag and lift on each ball in the air.
    pub ball_forces: bool,
}

impl InspectorGizmos {
    pub(crate) fn show_checkboxes(&mut self, ui: &mut egui::Ui) {
        ui.checkbox(&mut self.fields, "Fields and their regions");
        ui.checkbox(&mut self.walkers, "Walkers' frames and ground");
        ui.checkbox(&mut self.lean_probes, "Lean probes");
        ui.checkbox(&mut self.slope_probes, "Slope probes");
        ui.checkbox(&mut self.ball_forces, "Ball forces: gravity blue, drag red, lift green");
    }
}

/// Adds the systems that draw the gizmos. Each runs only while its gizmo is on and the plugin that it reads is present.
pub(crate) fn install(app: &mut App) {
    let has_gravity = app.is_plugin_added::<PlanetGravityPlugin>();
    let has_walkers = app.is_plugin_added::<WalkerPlugin>();
    let when = |has_plugin: bool, is_on: fn(&InspectorGizmos) -> bool| {
        move |shown: Res<InspectorGizmos>| has_plugin && is_on(&shown)
    };
    app.add_systems(
        PostUpdate,
        (
            (draw_fields, draw_gravity_arrows)
                .chain()
                .run_if(when(has_gravity, |shown| shown.fields)),
            draw_walkers.run_if(when(has_walkers, |shown| shown.walkers)),
            draw_lean_probes.run_if(when(has_walkers, |shown| shown.lean_probes)),
            draw_slope_probes.run_if(when(has_gravity, |shown| shown.slope_probes)),
            draw_ball_forces.run_if(when(has_gravity, |shown| shown.ball_forces)),
        )
            .chain()
            .after(TransformSystems::Propagate),
    );
}

/// Draws each gravity field's surface in blue, and the region in which the field acts in violet.
fn draw_fields(fields: Query<(&GravityField, &GlobalTransform)>, mut gizmos: Gizmos) {
    for (field, pose) in &fields {
        let (isometry, scale) = (pose.to_isometry(), pose.scale().abs());
        let max_scale = scale.max_element();
        draw_offset_surface(&mut gizmos, &field.shape, pose, field.surface * max_scale, SKY_400);
        match field.region {
            GravityRegion::NearShape { distance } => {
                draw_offset_surface(
                    &mut gizmos,
                    &field.shape,
                    pose,
                    distance * max_scale,
                    VIOLET_400,
                );
            }
            GravityRegion::Sphere { radius } => {
                draw_offset_surface(
                    &mut gizmos,
                    &GravityShape::Point,
                    pose,
                    radius * max_scale,
                    VIOLET_400,
                );
            }
            GravityRegion::Cuboid { size } => {
                gizmos.primitive_3d(&Cuboid::from_size(size * scale), isometry, VIOLET_400);
            }
            GravityRegion::Cylinder { radius, height } => {
                let cylinder = Cylinder::new(radius * scale.xz().max_element(), height * scale.y);
                gizmos.primitive_3d(&cylinder, isometry, VIOLET_400);
            }
            _ => {}
        }
    }
}

/// Draws the surface that lies `distance` metres from a gravity field's shape, or an arrow for a directional field.
fn draw_offset_surface(
    gizmos: &mut Gizmos,
    shape: &GravityShape,
    pose: &GlobalTransform,
    distance: f32,
    color: Srgba,
) {
    let isometry = pose.to_isometry();
    match shape {
        GravityShape::Point => drop(gizmos.sphere(isometry, distance, color).resolution(64)),
        GravityShape::Direction(down) => {
            let down = pose.affine().transform_vector3(*down).normalize_or_zero();
            gizmos.arrow(pose.translation(), pose.translation() + 2.0 * down, color);
        }
        GravityShape::Ring { radius } | GravityShape::Disc { radius } => {
            let major_radius = radius * pose.scale().xz().abs().max_element();
            gizmos.primitive_3d(&Torus { minor_radius: distance, major_radius }, isometry, color);
        }
        GravityShape::Polyline(points) => {
            for ends in points.windows(2) {
                let [from, to] = [ends[0], ends[1]].map(|end| pose.transform_point(end));
                let along = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize_or(Vec3::Y));
                let capsule = Capsule3d::new(distance, from.distance(to));
                gizmos.primitive_3d(&capsule, Isometry3d::new(from.midpoint(to), along), color);
            }
        }
        // Other shapes get no outline. The arrows of `draw_gravity_arrows` show their fields.
        _ => {}
    }
}

/// Draws gravity as arrows on a 7 × 7 × 7 grid in front of the camera. The grid snaps to the world's axes, so the
/// arrows stay still as the camera moves.
fn draw_gravity_arrows(
    cameras: Query<&GlobalTransform, With<Camera3d>>,
    sampler: GravitySampler,
    mut gizmos: Gizmos,
) {
    /// The distance between neighbouring arrows, in metres.
    const SPACING: f32 = 5.0;
    let Some(camera) = cameras.iter().next() else {
        return;
    };
    let center = ((camera.translation() + camera.forward() * (4.0 * SPACING)) / SPACING).round();
    for cell in 0..343_i32 {
        let point = (center + ivec3(cell % 7, cell / 7 % 7, cell / 49).as_vec3() - 3.0) * SPACING;
        let sample = sampler.sample(point);
        if sample.up().is_some() {
            gizmos.arrow(point, point + sample.gravity * ARROW_SCALE, SKY_400);
        }
    }
}

/// Draws each walker's axes and velocity, its ground contact in green, and its wall and ceiling contacts in red.
fn draw_walkers(walkers: Query<(Entity, &WalkerMotion)>, poses: EasedPoses, mut gizmos: Gizmos) {
    for (pose, motion) in
        walkers.iter().filter_map(|(walker, motion)| Some((poses.get(walker)?, motion)))
    {
        gizmos.axes(Transform::from_translation(pose.position).with_rotation(pose.heading), 0.8);
        gizmos.line(pose.position, pose.position + motion.velocity * ARROW_SCALE, YELLOW_300);
        for (contact, color) in
            [(motion.ground, LIME_400), (motion.wall, RED_400), (motion.ceiling, RED_400)]
        {
            if let Some(contact) = contact {
                let point = contact.point - pose.physics_offset + contact.normal * 0.01;
                let flat = Quat::from_rotation_arc(Vec3::Y, contact.normal)
                    * Quat::from_rotation_x(FRAC_PI_2);
                gizmos.circle(Isometry3d::new(point, flat), pose.radius, color);
                gizmos.arrow(point, point + contact.normal * 0.5, color);
            }
        }
    }
}

/// Draws the left and right probes of each walker's obstacle lean, in red where they hit something.
fn draw_lean_probes(
    walkers: Query<(Entity, &Lean, &LeanSettings)>,
    poses: EasedPoses,
    mut gizmos: Gizmos,
) {
    for (walker, lean, settings) in
        walkers.iter().filter(|(.., settings)| settings.obstacle_angle > 0.0)
    {
        let Some(pose) = poses.get(walker) else {
            continue;
        };
        for (side, is_hit) in [Vec3::NEG_X, Vec3::X].into_iter().zip(lean.probes) {
            let color = if is_hit { RED_400 } else { LIME_400 };
            gizmos.ray(pose.shoulders, pose.heading * side * settings.obstacle_reach, color);
        }
    }
}

/// Draws each slope probe, in green if it found ground and in red if not, and the fitted normal in yellow.
fn draw_slope_probes(models: Query<(&SlopeFit, &GlobalTransform)>, mut gizmos: Gizmos) {
    for (fit, pose) in &models {
        for probe in &fit.probes {
            let (end, color) = probe.hit.map_or((probe.to, RED_400), |hit| (hit.point, LIME_400));
            gizmos.line(probe.from, end, color);
            gizmos.cross(end, 0.08, color);
        }
        if let Some(normal) = fit.normal {
            gizmos.arrow(pose.translation(), pose.translation() + normal * 2.0, YELLOW_300);
        }
    }
}

/// Draws the accelerations of each ball in flight: gravity in blue, drag in red and lift in green.
fn draw_ball_forces(
    balls: Query<(&BallFlight, &planetwalk_gravity::LocalGravity, &GlobalTransform)>,
    mut gizmos: Gizmos,
) {
    for (flight, gravity, pose) in
        balls.iter().filter(|(flight, ..)| !flight.rolling && flight.time > 0.0)
    {
        for (force, color) in
            [(gravity.gravity, SKY_400), (flight.drag, RED_400), (flight.lift, LIME_400)]
        {
            gizmos.arrow(pose.translation(), pose.translation() + force * ARROW_SCALE, color);
        }
    }
}
