//! What each bone looks like.

use bevy::prelude::*;
use planetwalk_scenery::{Looks, Model, Workshop, at, palette::*, props::gem};

use super::skeleton::{ANKLE, ARM_BONE, BONES, LEG_BONE, PerBone};
use crate::window::bright;

/// The players' colours, by seat.
pub const SUITS: [Color; 4] = [ORANGE, ICE, GOLD, VIOLET];
/// The zombies' shirts.
pub const RAGS: [Color; 3] =
    [Color::srgb(0.36, 0.3, 0.22), Color::srgb(0.22, 0.3, 0.38), Color::srgb(0.4, 0.2, 0.2)];
const ROT: Color = Color::srgb(0.42, 0.5, 0.36);
const GORE: Color = Color::srgb(0.3, 0.03, 0.03);

/// A limb that hangs from the origin, with a ball for its joint.
fn limb(length: f32, top: f32, bottom: f32, color: Color) -> Model {
    let shape = ConicalFrustum { radius_top: top, radius_bottom: bottom, height: length };
    let mut model = Model::default();
    model.shape(shape.mesh().resolution(7), at(0.0, -0.5 * length, 0.0), color);
    model.shape(gem(1), Transform::from_scale(Vec3::splat(1.05 * top)), color);
    model
}

/// The bones in the order of [`BONES`], with a bare head.
fn body(shirt: Color, trousers: Color, forearms: Color, skin: Color) -> PerBone<Model> {
    let [mut hips, mut chest, mut head, mut foot] = default::<[Model; 4]>();
    hips.shape(gem(1), at(0.0, 0.04, 0.0).with_scale(vec3(0.19, 0.15, 0.13)), trousers);
    let ribs = ConicalFrustum { radius_top: 0.23, radius_bottom: 0.16, height: 0.52 };
    chest.shape(
        ribs.mesh().resolution(8),
        at(0.0, 0.25, 0.0).with_scale(vec3(1.0, 1.0, 0.62)),
        shirt,
    );
    head.column(Vec3::NEG_Y * 0.06, 0.05, 0.12, skin);
    head.shape(gem(1), at(0.0, 0.13, 0.0).with_scale(vec3(0.105, 0.13, 0.115)), skin);
    foot.slab([-0.05, -ANKLE, -0.18], [0.05, 0.02, 0.06], SLATE);
    let mut forearm = limb(0.27, 0.048, 0.034, forearms);
    forearm.shape(gem(0), at(0.0, -0.33, 0.0).with_scale(vec3(0.05, 0.09, 0.03)), skin);
    let (thigh, shin) =
        (limb(LEG_BONE, 0.09, 0.065, trousers), limb(LEG_BONE, 0.066, 0.045, trousers));
    let side = [limb(ARM_BONE, 0.064, 0.05, shirt), forearm, thigh, shin, foot];
    let mut models = [hips, chest, head].into_iter().chain(side.clone()).chain(side);
    BONES.map(|_| models.next().unwrap_or_default())
}

pub fn zombie(shirt: Color, shop: &mut Workshop) -> PerBone<Looks> {
    let mut models = body(shirt, Color::srgb(0.2, 0.19, 0.2), ROT, ROT);
    for (x, y, size, color) in
        [(0.06, 0.33, 0.07, GORE), (-0.08, 0.12, 0.06, ROT), (0.02, 0.44, 0.05, GORE)]
    {
        let depth = 0.085 + 0.09 * y;
        models[1].shape(gem(0), at(x, y, -depth).with_scale(vec3(size, 1.4 * size, 0.025)), color);
    }
    models[2].slab([-0.04, 0.03, -0.105], [0.04, 0.075, -0.05], GORE);
    models[2].slab([-0.033, 0.066, -0.108], [0.033, 0.078, -0.05], STONE);
    for x in [-0.043, 0.043] {
        models[2].shape(gem(0), at(x, 0.15, -0.088).with_scale(Vec3::splat(0.032)), Color::BLACK);
    }
    models.map(|model| shop.matte(&model))
}

/// What glows on a living zombie's head.
pub fn eyes(shop: &mut Workshop) -> Looks {
    let mut model = Model::default();
    for x in [-0.043, 0.043] {
        model.shape(gem(0), at(x, 0.15, -0.11).with_scale(Vec3::splat(0.014)), bright(RED, 14.0));
    }
    shop.glowing(&model)
}

pub fn scout(seat: u8, shop: &mut Workshop) -> PerBone<Looks> {
    let suit = SUITS[usize::from(seat) % SUITS.len()];
    let mut models = body(suit, suit.darker(0.15), suit, BARK);
    models[1].slab([-0.15, 0.08, 0.08], [0.15, 0.48, 0.27], ROCK);
    models[1].slab([-0.04, 0.3, -0.16], [0.04, 0.4, -0.1], SLATE);
    models[2].shape(gem(2), at(0.0, 0.14, 0.0).with_scale(Vec3::splat(0.15)), SNOW.darker(0.3));
    models[2].shape(gem(2), at(0.0, 0.14, -0.07).with_scale(vec3(0.115, 0.07, 0.1)), SLATE);
    // The forearm points along −Y, and the pistol along −Z.
    let grip =
        at(0.0, -0.51, -0.075).with_rotation(Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2));
    models[9].place(&crate::window::gear::pistol(), grip);
    models.map(|model| shop.matte(&model))
}
