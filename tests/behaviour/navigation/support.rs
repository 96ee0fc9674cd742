//! Helpers for tests of navigation.

use std::f32::consts::TAU;

use crate::support::harness::*;

impl Sim {
    /// Spawns an area at the origin of the stage (the test scene), and starts to record navigation events.
    pub fn area(&mut self, area: NavArea) -> Entity {
        self.record::<NavArrived>();
        self.record::<NavFailed>();
        self.record::<NavAreaBaked>();
        self.spawn((area, self.stage))
    }

    /// Runs until every area has an up-to-date graph.
    #[track_caller]
    pub fn await_bake(&mut self) {
        self.until(60.0, |sim| {
            sim.ask(|all: Query<&NavAreaStatus>| all.iter().all(|it| *it == NavAreaStatus::Ready))
        });
        self.run(0.1);
    }

    /// Spawns a navigator with its feet at `from` and its goal at `to`, both in the stage's local space.
    pub fn navigator(&mut self, from: Vec3, to: Vec3) -> Entity {
        self.navigator_with_up(from, Vec3::Y, to)
    }

    pub fn navigator_with_up(&mut self, from: Vec3, up: Vec3, to: Vec3) -> Entity {
        let pose = Transform::from_translation(from + up.normalize() * 0.92);
        self.spawn((Navigator::to(self.stage * to), self.stage * pose))
    }

    /// Spawns a navigator that passes through other such navigators, and so needs no local avoidance.
    pub fn lone_navigator(&mut self, from: Vec3, up: Vec3, to: Vec3) -> Entity {
        let navigator = self.navigator_with_up(from, up, to);
        self.insert(navigator, CollisionLayers::new(2, 1))
    }

    pub fn status(&self, navigator: Entity) -> NavStatus {
        self.get::<NavigatorState>(navigator).status()
    }

    /// The world position of a standing walker's feet.
    pub fn soles(&self, walker: Entity) -> Vec3 {
        self.position(walker) - self.up(walker) * STANDING
    }

    /// Runs until all `navigators` have arrived, and returns the seconds that it took and the metres that each walked.
    /// Panics if that takes longer than `seconds`.
    #[track_caller]
    pub fn arrive(&mut self, seconds: f32, navigators: &[Entity]) -> (f32, Vec<f32>) {
        let (start, mut metres) =
            (self.world().resource::<Time>().elapsed_secs(), vec![0.0; navigators.len()]);
        loop {
            self.update();
            let time = *self.world().resource::<Time>();
            for (navigator, metres) in navigators.iter().zip(&mut metres) {
                *metres += self.motion(*navigator).velocity.length() * time.delta_secs();
            }
            let late = navigators
                .iter()
                .enumerate()
                .filter(|(_, it)| self.status(**it) != NavStatus::Arrived);
            let late = Vec::from_iter(
                late.map(|(index, it)| (index, self.status(*it), self.on_stage(self.soles(*it)))),
            );
            if late.is_empty() {
                return (time.elapsed_secs() - start, metres);
            }
            assert!(time.elapsed_secs() - start < seconds, "{late:?}");
        }
    }

    /// Finds a path between two points in the stage's local space. The path is in world space.
    pub fn path(&mut self, from: Vec3, to: Vec3) -> Option<NavPath> {
        let [from, to] = [from, to].map(|point| self.stage * point);
        self.ask(move |nav: NavQuery| nav.path(from, to))
    }

    /// Builds a wall around a planet's equator, with one gate toward +X. Returns its pieces, which are children of
    /// the planet.
    pub fn equator_wall(&mut self, planet: Entity, radius: f32) -> Vec<Entity> {
        let count = (TAU * radius / 2.0) as u16;
        let piece = |index: u16| {
            let rotation = Quat::from_rotation_y(TAU * f32::from(index) / f32::from(count));
            let pose = Transform::from_translation(rotation * Vec3::X * (radius + 1.0))
                .with_rotation(rotation);
            self.spawn((Collider::cuboid(3.0, 0.3, 2.3), pose, ChildOf(planet)))
        };
        (1..count).map(piece).collect()
    }

    /// Builds a wall across the stage at Z = 0, from X = −20 to 20, with a doorway from X = `left` to `right`.
    pub fn wall_with_door(&mut self, left: f32, right: f32, thickness: f32) {
        self.block([-20.0, 0.0, 0.0], [left, 3.0, -thickness]);
        self.block([right, 0.0, 0.0], [20.0, 3.0, -thickness]);
        self.block([left, 2.0, 0.0], [right, 3.0, -thickness]);
    }
}

/// A floor of 40 m by 40 m, and the entity of an area that covers it.
pub fn yard(fps: f64, tilt: Quat) -> (Sim, Entity) {
    let mut sim = Sim::at_fps(fps).tilted(tilt);
    sim.block([-20.0, -1.0, -20.0], [20.0, 0.0, 20.0]);
    // Align the bake's grid with the world's axes, so that it lines up with nothing on a tilted stage.
    let area = sim.area(NavArea::sphere(30.0));
    sim.insert(area, Transform::IDENTITY);
    (sim, area)
}

/// Two yards: a tilted one at a low frame rate, and a level one at a high frame rate.
pub fn yards() -> impl Iterator<Item = Sim> {
    [(30.0, odd_tilt()), (100.0, Quat::IDENTITY)].into_iter().map(|(fps, tilt)| yard(fps, tilt).0)
}

impl Sim {
    /// The reasons of all `NavFailed` events so far.
    pub fn failures(&self) -> Vec<NavFailure> {
        self.recorded::<NavFailed>().iter().map(|it| it.reason).collect()
    }

    /// How far a walker's feet are from a place on the stage.
    pub fn distance_to(&self, walker: Entity, place: Vec3) -> f32 {
        self.on_stage(self.soles(walker)).distance(place)
    }

    pub fn send(&mut self, navigator: Entity, to: Vec3) {
        let goal = Navigator::to(self.stage * to);
        self.insert(navigator, goal);
        self.tick();
    }

    /// Spawns a one-way link between two places on the stage, and returns the entities at its start and its end.
    pub fn link(&mut self, from: Vec3, to: Vec3, edit: impl Fn(&mut NavLink)) -> [Entity; 2] {
        let end = self.spawn(self.stage * Transform::from_translation(to));
        let mut link = NavLink::to(end);
        edit(&mut link);
        [self.spawn((link, self.stage * Transform::from_translation(from))), end]
    }

    /// Builds a wall across the stage from Z = 0 to −`thickness`, with a doorway 1 m wide around each of `doors`.
    pub fn wall_with_doors(&mut self, doors: &[f32], thickness: f32) {
        let edges = doors.iter().flat_map(|x| [x - 0.5, x + 0.5]);
        let edges = Vec::from_iter([-20.0].into_iter().chain(edges).chain([20.0]));
        for piece in edges.chunks(2) {
            self.block([piece[0], 0.0, 0.0], [piece[1], 3.0, -thickness]);
        }
    }

    /// Builds a tower from X = −4 to 4 and Z = −2 to −10, with a ladder in the middle of its near side.
    pub fn tower_with_ladder(&mut self, height: f32) {
        self.block([-4.0, 0.0, -2.0], [4.0, height, -10.0]);
        let ladder = self.block([-0.4, 0.0, -1.9], [0.4, height, -2.0]);
        self.insert(ladder, Climbable);
    }
}

/// The ends of all of a graph's edges, in an order that doesn't depend on how it was baked.
pub fn edges_of(graph: &NavGraph) -> Vec<[[u32; 3]; 2]> {
    let edges = graph.edges_near(Vec3::ZERO, 1e4);
    let mut edges = Vec::from_iter(edges.map(|it| it.map(|end| end.to_array().map(f32::to_bits))));
    edges.sort_unstable();
    edges
}
