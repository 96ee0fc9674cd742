//! Loose and moving things on the stage, and ways to watch them tick by tick.

use crate::support::harness::*;

/// An empty stage the usual way up, and one under an odd gravity and at an odd frame rate.
pub fn stages() -> impl Iterator<Item = Sim> {
    [(64.0, Quat::IDENTITY), (90.0, odd_tilt())]
        .into_iter()
        .map(|(fps, tilt)| Sim::at_fps(fps).tilted(tilt))
}

/// The same, each with a floor.
pub fn floors() -> impl Iterator<Item = Sim> {
    stages().map(|mut sim| {
        sim.floor();
        sim
    })
}

/// Two empty stages under an odd gravity: frames with several ticks, and long ticks with several frames.
pub fn odd_stages() -> impl Iterator<Item = Sim> {
    [(41.0, 64.0), (75.0, 30.0)].into_iter().map(|(fps, ticks)| {
        let mut sim = Sim::at_fps(fps).tilted(odd_tilt());
        sim.set_tick_rate(ticks);
        sim
    })
}

/// The same, each with a floor.
pub fn odd_floors() -> impl Iterator<Item = Sim> {
    odd_stages().map(|mut sim| {
        sim.floor();
        sim
    })
}

/// The same without uniform gravity.
pub fn spaces() -> impl Iterator<Item = Sim> {
    odd_stages().map(|mut sim| {
        sim.insert_resource(Gravity::ZERO).insert_resource(Air::VACUUM);
        sim
    })
}

pub fn all_moves() -> impl Bundle {
    let walls = (WallWalk::default(), WallSlide::default(), WallJump::default());
    (Swim::default(), Climb::default(), Mantle::default(), Jetpack::default(), walls)
}

pub fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

/// Pairs each case with an x of its own, `width` apart and round the middle of the stage.
pub fn lanes<T>(width: f32, cases: impl IntoIterator<Item = T>) -> Vec<(f32, T)> {
    let cases: Vec<T> = cases.into_iter().collect();
    let middle = (cases.len() / 2) as f32;
    cases
        .into_iter()
        .enumerate()
        .map(|(lane, case)| ((lane as f32 - middle) * width, case))
        .collect()
}

/// Every pair of one of `a` and one of `b`.
pub fn pairs<A: Clone, B: Clone>(
    a: impl IntoIterator<Item = A>,
    b: impl IntoIterator<Item = B> + Clone,
) -> Vec<(A, B)> {
    a.into_iter().flat_map(|a| b.clone().into_iter().map(move |b| (a.clone(), b))).collect()
}

pub fn largest(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().max_by(f32::total_cmp).unwrap()
}

pub fn smallest(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().min_by(f32::total_cmp).unwrap()
}

/// One body in each tick, on the stage.
#[derive(Clone, Debug, Default)]
pub struct Track {
    pub places: Vec<Vec3>,
    /// What a walker publishes, or a plain body's velocity.
    pub velocities: Vec<Vec3>,
}

impl Track {
    pub fn moves(&self) -> impl Iterator<Item = Vec3> {
        self.places.windows(2).map(|pair| pair[1] - pair[0])
    }

    pub fn top_speed(&self) -> f32 {
        largest(self.velocities.iter().map(|velocity| velocity.length()))
    }

    pub fn highest(&self) -> f32 {
        largest(self.places.iter().map(|place| place.y))
    }

    pub fn end(&self) -> Vec3 {
        *self.places.last().unwrap()
    }
}

/// The track of every body that can move.
#[derive(Default, Deref)]
pub struct Tracks(std::collections::HashMap<Entity, Track>);

impl Sim {
    pub fn set_tick_rate(&mut self, hertz: f64) {
        self.insert_resource(Time::<Fixed>::from_hz(hertz));
    }

    pub fn tick_length(&self) -> f32 {
        self.world().resource::<Time<Fixed>>().timestep().as_secs_f32()
    }

    /// Runs frames until one has a tick in it.
    pub fn tick(&mut self) {
        let now = |sim: &Self| sim.world().resource::<Time<Fixed>>().elapsed();
        let before = now(self);
        while now(self) == before {
            self.update();
        }
    }

    /// Runs for `seconds`, and calls `after_tick` with the number of each tick.
    pub fn track_with(
        &mut self,
        seconds: f32,
        mut after_tick: impl FnMut(&mut Self, usize),
    ) -> Tracks {
        let mut bodies =
            self.world_mut()
                .query::<(Entity, &RigidBody, &Position, &LinearVelocity, Option<&WalkerMotion>)>();
        let mut tracks = Tracks::default();
        for tick in 0..(seconds / self.tick_length()).round() as usize {
            self.tick();
            for (entity, kind, position, velocity, motion) in bodies.iter(self.world()) {
                if !kind.is_static() {
                    let track = tracks.0.entry(entity).or_default();
                    let velocity = motion.map_or(velocity.0, |motion| motion.world_velocity);
                    track.places.push(self.on_stage(position.0));
                    track.velocities.push(self.stage.rotation.inverse() * velocity);
                }
            }
            after_tick(self, tick);
        }
        tracks
    }

    pub fn track(&mut self, seconds: f32) -> Tracks {
        self.track_with(seconds, |_, _| {})
    }

    /// A direction or a velocity on the stage, in the world.
    pub fn staged(&self, vector: Vec3) -> Vec3 {
        self.stage.rotation * vector
    }

    pub fn walk(&mut self, walker: Entity, direction: Vec3) -> Entity {
        let direction = self.staged(direction);
        self.intent(walker).walk_toward(direction);
        walker
    }

    /// A walker that walks toward the stage's −Z.
    pub fn hiker(&mut self, x: f32, y: f32, z: f32) -> Entity {
        let walker = self.walker(x, y, z);
        self.walk(walker, Vec3::NEG_Z)
    }

    /// A player with `moves`.
    pub fn player_with(&mut self, [x, y, z]: [f32; 3], moves: impl Bundle) -> Entity {
        let player = self.player(x, y, z);
        self.insert(player, moves)
    }

    pub fn tap(&mut self, key: KeyCode) {
        self.press(key);
        self.run(0.05);
        self.release(key);
    }

    pub fn is_in(&self, walker: Entity, mode: WalkMode) -> bool {
        self.motion(walker).mode == Some(mode)
    }

    /// The height of a standing walker's feet on the stage.
    pub fn feet(&self, walker: Entity) -> f32 {
        self.place(walker).y - STANDING
    }

    /// Water between two corners on the stage.
    pub fn pool(&mut self, from: [f32; 3], to: [f32; 3]) -> Entity {
        let (from, to) = (Vec3::from(from), Vec3::from(to));
        let pose = self.stage * Transform::from_translation(from.midpoint(to));
        self.spawn((WaterVolume::pool((to - from).abs()), pose))
    }

    pub fn set_velocity(&mut self, body: Entity, velocity: Vec3) -> Entity {
        let velocity = self.staged(velocity);
        self.insert(body, LinearVelocity(velocity))
    }

    /// A dynamic body of `mass` kilograms.
    pub fn prop(&mut self, collider: Collider, mass: f32, pose: Transform) -> Entity {
        let (pose, density) = (self.stage * pose, ColliderDensity(mass / collider.mass(1.0)));
        self.spawn((RigidBody::Dynamic, collider, density, pose))
    }

    /// A kinematic box.
    pub fn platform(&mut self, size: [f32; 3], pose: Transform, velocity: Vec3) -> Entity {
        let (pose, collider) = (self.stage * pose, Collider::from(Cuboid::from_size(size.into())));
        let platform = self.spawn((RigidBody::Kinematic, collider, pose));
        self.set_velocity(platform, velocity)
    }

    /// Moves a body by writing its `Transform` in each tick.
    pub fn move_by_hand(&mut self, body: Entity, velocity: Vec3) {
        let velocity = self.staged(velocity);
        self.add_systems(FixedUpdate, move |mut poses: Query<&mut Transform>, time: Res<Time>| {
            poses.get_mut(body).unwrap().translation += velocity * time.delta_secs();
        });
    }

    /// A ball with an inverse-square field, at a place on the stage.
    pub fn globe(&mut self, kind: RigidBody, radius: f32, gravity: f32, center: Vec3) -> Entity {
        let pose = self.stage * Transform::from_translation(center);
        let field = GravityField::inverse_square(radius, gravity);
        self.spawn((kind, Collider::sphere(radius), field, pose))
    }

    /// The same on rails.
    pub fn orbiting(&mut self, orbit: KeplerOrbit, radius: f32, gravity: f32) -> Entity {
        self.spawn((orbit, Collider::sphere(radius), GravityField::inverse_square(radius, gravity)))
    }

    pub fn world_velocity(&self, body: Entity) -> Vec3 {
        self.get::<LinearVelocity>(body).0
    }

    pub fn gap(&self, a: Entity, b: Entity) -> f32 {
        self.position(a).distance(self.position(b))
    }

    /// A crate that stands on a round world, in the direction `up` in the world, and moves with it.
    pub fn crate_on(&mut self, world: Entity, radius: f32, up: Vec3) -> Entity {
        let up = up.normalize();
        let arm = up * (radius + 0.5);
        let spin = *self.get::<AngularVelocity>(world);
        let velocity = LinearVelocity(self.world_velocity(world) + spin.cross(arm));
        let pose = Transform::from_translation(self.position(world) + arm)
            .with_rotation(Quat::from_rotation_arc(Vec3::Y, up));
        self.spawn((RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), pose, velocity, spin))
    }

    /// A player in the same way.
    pub fn player_on(&mut self, world: Entity, radius: f32, up: Vec3) -> Entity {
        let place = self.position(world) + up.normalize() * (radius + STANDING);
        let input = WalkAction::default_input_map();
        self.spawn((Walker::default(), input, Transform::from_translation(place)))
    }

    /// Puts a body on a circle round a world, at an offset on the stage and heading along the stage's −Z.
    pub fn put_in_orbit(&mut self, body: Entity, world: Entity, offset: Vec3) -> Entity {
        let (place, heading) =
            (self.position(world) + self.staged(offset), self.staged(Vec3::NEG_Z));
        let velocity = self.ask(move |it: GravitySampler| it.circular_orbit(world, place, heading));
        let pose = self.get::<Transform>(body).with_translation(place);
        self.insert(body, (pose, Position(place), LinearVelocity(velocity.unwrap())))
    }

    pub fn satellite(&mut self, world: Entity, offset: Vec3) -> Entity {
        let probe = self.prop(Collider::sphere(0.5), 10.0, Transform::IDENTITY);
        self.put_in_orbit(probe, world, offset)
    }

    /// A closed room of 8 × 3 × 8 m, with its floor at its origin and gravity of its own.
    pub fn ship(&mut self, kind: RigidBody, mass: f32, pose: Transform) -> Entity {
        let wall = |center: Vec3, size: Vec3| {
            (center, Quat::IDENTITY, Collider::from(Cuboid::from_size(size)))
        };
        let sides = [-1.0, 1.0].into_iter().flat_map(|side| {
            [
                wall(vec3(0.0, 1.5 + 1.6 * side, 0.0), vec3(8.4, 0.2, 8.4)),
                wall(vec3(4.1 * side, 1.5, 0.0), vec3(0.2, 3.0, 8.4)),
                wall(vec3(0.0, 1.5, 4.1 * side), vec3(8.0, 3.0, 0.2)),
            ]
        });
        let ship = self.prop(Collider::compound(sides.collect()), mass, pose);
        let deck_gravity = GravityField {
            region: GravityRegion::Sphere { radius: 8.0 },
            ..GravityField::directional(Vec3::NEG_Y * G)
        };
        self.insert(ship, (kind, deck_gravity))
    }
}
