//! First-person body awareness: a camera that is in its walker's head sees the walker's model without that head.
//!
//! 1. Each skinned mesh that has head bones gets a *stand-in*: a copy that casts no shadow, whose head bones are shrunk
//!    to a point. That also closes the neck.
//! 2. After Bevy has listed what each camera sees, the originals and whatever hangs from the head are struck from this
//!    camera's list, and the stand-ins from the lists of all others.
//!
//! So other cameras and lights see the whole model, and the game's render layers stay its own.

use std::any::TypeId;

use bevy::{
    camera::{
        primitives::Aabb,
        visibility::{NoFrustumCulling, RenderLayers, VisibilitySystems, VisibleEntities},
    },
    ecs::component::ComponentId,
    light::NotShadowCaster,
    mesh::{morph::MeshMorphWeights, skinning::SkinnedMesh},
    prelude::*,
};
use planetwalk_movement::model::VisibleBody;

use crate::{BodyCamSystems, CameraOf, CameraRig, shared::view::ViewKind};

/// A third-person camera that is nearer to its walker's surface than this, in metres, may be in the head too.
const MIN_OUTSIDE_DISTANCE: f32 = 0.05;
/// The scale of a shrunken head. At zero, its normals would not be finite.
const SHRUNKEN_SCALE: f32 = 1e-4;
/// A rigid part of the trunk is left out if the camera is in its bounds, enlarged by this factor.
const TRUNK_MARGIN: f32 = 1.2;

/// A headless copy of the skinned mesh that is its parent.
#[derive(Component)]
struct StandIn {
    head: Entity,
    /// The tiny child of `head` that takes the place of all its bones.
    shrunken_joint: Entity,
}

/// For each camera that is in a head in this frame, what it sees differently from the others.
#[derive(Resource, Default)]
struct HeadlessViews(Vec<HeadlessView>);

struct HeadlessView {
    camera: Entity,
    hidden: Vec<Entity>,
    stand_ins: Vec<Entity>,
}

pub(crate) fn install(app: &mut App) {
    let has_bodies = any_with_component::<VisibleBody>.or_else(any_with_component::<StandIn>);
    let has_views = |views: Res<HeadlessViews>| !views.0.is_empty();
    app.init_resource::<HeadlessViews>().add_systems(
        PostUpdate,
        (
            update_views
                .run_if(has_bodies.or_else(has_views))
                .after(BodyCamSystems::Camera)
                .before(TransformSystems::Propagate),
            filter_visible_entities.run_if(has_views).after(VisibilitySystems::CheckVisibility),
        )
            .chain()
            .ambiguous_with_all(),
    );
}

/// Step 1. Also despawns the stand-ins that no camera needs any more.
fn update_views(
    world: &mut World,
    cameras: &mut QueryState<(Entity, &CameraRig, &CameraOf)>,
    stand_ins: &mut QueryState<(Entity, &StandIn)>,
) {
    let cameras = cameras.iter(world).filter_map(|(camera, rig, &CameraOf(walker))| {
        let (view, body) = (rig.view?, *world.get::<VisibleBody>(walker)?);
        let is_first_person = matches!(view.kind, ViewKind::FirstPerson) && rig.blend.is_none();
        let is_inside = is_first_person || rig.target_distance()? < MIN_OUTSIDE_DISTANCE;
        is_inside.then_some((camera, view.pose.translation, body))
    });
    let views = Vec::from_iter(cameras)
        .into_iter()
        .map(|(camera, position, body)| headless_view(world, camera, position, body));
    let views = Vec::from_iter(views);
    let unused = stand_ins
        .iter(world)
        .filter(|(entity, _)| views.iter().all(|view| !view.stand_ins.contains(entity)));
    for entity in
        Vec::from_iter(unused.flat_map(|(entity, stand_in)| [entity, stand_in.shrunken_joint]))
    {
        world.get_entity_mut(entity).into_iter().for_each(EntityWorldMut::despawn);
    }
    world.insert_resource(HeadlessViews(views));
}

/// `top` and all that hangs from it, other than stand-ins.
fn subtree(world: &World, top: Entity) -> Vec<Entity> {
    let (mut entities, mut next) = (vec![top], 0);
    while let Some(&entity) = entities.get(next) {
        let children = world.get::<Children>(entity).into_iter().flatten();
        entities.extend(children.filter(|child| world.get::<StandIn>(**child).is_none()));
        next += 1;
    }
    entities
}

fn headless_view(
    world: &mut World,
    camera: Entity,
    position: Vec3,
    body: VisibleBody,
) -> HeadlessView {
    let head = subtree(world, body.head);
    let parent_of = |entity: &Entity| world.get::<ChildOf>(*entity).map(ChildOf::parent);
    let trunk = Vec::from_iter(std::iter::successors(Some(body.head), parent_of));
    let (mut hidden, mut skinned) = (Vec::new(), Vec::new());
    for mesh in
        subtree(world, body.model).into_iter().filter(|it| world.get::<Mesh3d>(*it).is_some())
    {
        // A toy figure's face may be on its trunk.
        let surrounds_camera = || {
            let (bounds, pose) = (world.get::<Aabb>(mesh)?, world.get::<GlobalTransform>(mesh)?);
            let offset = pose.affine().inverse().transform_point3a(position.into()) - bounds.center;
            Some(
                trunk.contains(&parent_of(&mesh)?)
                    && offset.abs().cmple(bounds.half_extents * TRUNK_MARGIN).all(),
            )
        };
        match world.get::<SkinnedMesh>(mesh) {
            Some(skin) => {
                skinned.extend(skin.joints.iter().any(|joint| head.contains(joint)).then_some(mesh))
            }
            None => hidden
                .extend((head.contains(&mesh) || surrounds_camera() == Some(true)).then_some(mesh)),
        }
    }
    hidden.extend(&skinned);
    let stand_ins =
        skinned.into_iter().filter_map(|mesh| stand_in_for(world, mesh, &head)).collect();
    HeadlessView { camera, hidden, stand_ins }
}

/// Returns the stand-in of a skinned `mesh`, and makes a new one if the mesh or its material has changed. `head` has the
/// head bone, and then all below it.
fn stand_in_for(world: &mut World, mesh: Entity, head: &[Entity]) -> Option<Entity> {
    let (original, copied) = (world.entity(mesh), drawing_components(world, mesh));
    let (last_run, now) = (world.last_change_tick(), world.read_change_tick());
    let is_changed = copied.iter().any(|id| {
        original.get_change_ticks_by_id(*id).is_some_and(|it| it.is_changed(last_run, now))
    });
    let fits = |child: &&Entity| world.get::<StandIn>(**child).is_some_and(|it| it.head == head[0]);
    if let Some(&stand_in) =
        original.get::<Children>().into_iter().flatten().rfind(fits).filter(|_| !is_changed)
    {
        return Some(stand_in);
    }
    let (mut skin, visibility) =
        (original.get::<SkinnedMesh>()?.clone(), *original.get::<InheritedVisibility>()?);
    world.get_entity(head[0]).ok()?;
    let shrunken_joint =
        world.spawn((Transform::from_scale(Vec3::splat(SHRUNKEN_SCALE)), ChildOf(head[0]))).id();
    skin.joints
        .iter_mut()
        .filter(|joint| head.contains(joint))
        .for_each(|joint| *joint = shrunken_joint);
    let stand_in = world
        .entity_mut(mesh)
        .clone_and_spawn_with_opt_in(move |cloner| _ = cloner.allow_by_ids(copied));
    let placement = (Transform::IDENTITY, Visibility::Inherited, visibility, ChildOf(mesh));
    world.entity_mut(stand_in).insert((
        StandIn { head: head[0], shrunken_joint },
        skin,
        placement,
        NotShadowCaster,
        NoFrustumCulling,
    ));
    Some(stand_in)
}

/// The components that say how an entity's mesh is drawn. A material may be of any type, so it is known by its name.
fn drawing_components(world: &World, mesh: Entity) -> Vec<ComponentId> {
    let known = [
        TypeId::of::<Mesh3d>(),
        TypeId::of::<SkinnedMesh>(),
        TypeId::of::<MeshMorphWeights>(),
        TypeId::of::<RenderLayers>(),
    ];
    let registry = world.resource::<AppTypeRegistry>().read();
    let is_material = |id: TypeId| {
        registry.get_type_info(id).and_then(|it| it.type_path_table().ident())
            == Some("MeshMaterial3d")
    };
    let components = world.inspect_entity(mesh).into_iter().flatten();
    components
        .filter(|it| it.type_id().is_some_and(|id| known.contains(&id) || is_material(id)))
        .map(|it| it.id())
        .collect()
}

/// Step 2.
fn filter_visible_entities(
    mut cameras: Query<(Entity, &mut VisibleEntities)>,
    views: Res<HeadlessViews>,
) {
    for (camera, mut visible) in &mut cameras {
        let own = views.0.iter().find(|view| view.camera == camera);
        let stand_ins = views.0.iter().flat_map(|view| &view.stand_ins);
        let others =
            stand_ins.filter(|stand_in| own.is_none_or(|own| !own.stand_ins.contains(stand_in)));
        for entity in others.chain(own.into_iter().flat_map(|own| &own.hidden)) {
            // Bevy has sorted the list.
            let meshes = visible.get_mut(TypeId::of::<Mesh3d>());
            if let Ok(index) = meshes.binary_search(entity) {
                meshes.remove(index);
            }
        }
    }
}
