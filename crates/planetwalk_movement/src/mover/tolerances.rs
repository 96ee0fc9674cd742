//! The mover's tolerances and iteration limits, grouped by what they affect.

// The skin, and the penetration depths that derive from it. A depth includes the skin, so the capsule's own surface
// touches a collider at a depth of `SKIN`.

/// The skin width: the gap kept between the capsule and everything else, in metres. It must stay well above the
/// rounding error of positions, or a resting capsule would count as overlapping.
pub(crate) const SKIN: f32 = 0.004;
/// Sweeps and walker separation ignore penetration up to this depth, in metres. Otherwise the ground that a capsule
/// rests on could block a sweep, and walkers that only touch would keep pushing each other.
pub(super) const NEGLIGIBLE_DEPTH: f32 = 0.25 * SKIN;
/// A rotation that moves the capsule's ends by less than this, in metres, needs no collision test. The next substep
/// resolves so small an overlap.
pub(super) const NEGLIGIBLE_SWING: f32 = 0.5 * SKIN;
/// A capsule counts as stuck inside a collider beyond this depth, in metres. A shallower contact is a normal touch.
pub(super) const STUCK_DEPTH: f32 = 2.0 * SKIN;
/// Overlaps up to this multiple of a convex part's rounding error are ignored, so that a resting capsule doesn't
/// jitter.
pub(super) const ROUNDING_MARGIN: f32 = 3.0;

// Substeps.

/// The longest substep, as a fraction of the capsule's radius. At 1 or more, a thin wall could reach the capsule's
/// core, and depenetration could push the capsule out on the wrong side.
pub(super) const MAX_SUBSTEP_FRACTION: f32 = 0.5;
/// The most substeps in one tick. Near obstacles this limits the speed, to 2.4 km/s for the default walker at 64 Hz.
pub(super) const MAX_SUBSTEPS: f32 = 256.0;
/// Obstacles are gathered with a margin of at most this fraction of the radius, so that one broad-phase query serves
/// a whole tick's walk. It is also the most padding against another walker, so two walkers share a gap of up to twice
/// this.
pub(super) const GATHER_MARGIN_FRACTION: f32 = 0.6;

// Depenetration.

/// The most overlaps that one depenetration resolves before it reports that there is no room.
pub(super) const MAX_CONTACTS: usize = 12;
/// The most passes that the plane solver makes over its planes.
pub(super) const MAX_SOLVER_ITERATIONS: usize = 64;
/// The plane solver stops early once no plane changes the correction by this many metres in a pass.
pub(super) const SOLVER_TOLERANCE: f32 = 1e-6;
/// Planes contradict each other if one still changes the correction by this many metres in the last pass. Too low a
/// value would mistake slow convergence in a sharp corner for a lack of room.
pub(super) const UNSOLVABLE_RESIDUAL: f32 = 1e-3;
/// A push direction is useless if moving a metre along it clears no more than this many metres of the overlap. That
/// happens with locked axes and under flat ceilings, where the push would otherwise be enormous.
pub(super) const MIN_PUSH_EFFICIENCY: f32 = 0.01;

// Slopes and ground snapping.

/// Tolerance on the slope limit, in radians, so that a slope of exactly the limit is walkable despite rounding.
pub(super) const SLOPE_TOLERANCE: f32 = 0.002;
/// The lower bound on a ground normal's up component where it is a divisor. This guards against near-vertical ground.
pub(super) const MIN_GROUND_COSINE: f32 = 0.05;
/// With snapping off, the capsule leaves the ground at a crest where following it would cut its vertical speed by
/// more than this many m/s in one substep.
pub(super) const CREST_SPEED: f32 = 0.25;
/// Two ground contacts count as the same if their points and normals differ by less than this, in metres and radians.
/// Without it, rounding would keep the contact of a standing capsule changing for ever.
pub(super) const SAME_CONTACT_TOLERANCE: f32 = 1e-5;
/// A capsule that stands on an edge is rolling off it if it sinks by more than this many metres in a substep.
pub(super) const ROLL_OFF_DROP: f32 = 1e-3;
/// When a capsule rolls off an edge, ground that is more than this many metres below the edge counts as the next
/// stair down.
pub(super) const MIN_STAIR_DROP: f32 = 0.02;

// Step climbing.

/// Tolerance on step heights, in metres, so that a step of exactly the configured height is climbed.
pub(super) const STEP_TOLERANCE: f32 = 0.006;
/// The highest step, up or down, as a fraction of the capsule's height. A higher one could carry the capsule through
/// a shelf that it never touched.
pub(super) const MAX_STEP_FRACTION: f32 = 0.75;
/// The free depth that a stair's tread needs behind its edge, in metres. With too little, a capsule would climb the
/// narrow ledges of a wall, and with too much it would refuse steep stairs.
pub(super) const MIN_TREAD_DEPTH: f32 = 0.19;
/// The tread depth that a walker needs, as a fraction of its step height, if that is less than `MIN_TREAD_DEPTH`.
/// This lets a small walker climb small stairs.
pub(super) const MIN_TREAD_FRACTION: f32 = 0.55;
/// The ray that looks for a tread is cast this fraction of the radius behind the edge, so that it can't graze the edge.
pub(super) const TREAD_PROBE_INSET: f32 = 0.05;

// Directions, as dot products of unit vectors.

/// A contact normal whose horizontal part is shorter than this counts as vertical. The contact is then treated as
/// level ground, and no ray is cast to look for a tread behind it.
pub(super) const VERTICAL_NORMAL_SINE: f32 = 0.02;
/// On a walkable edge, the tread behind the edge supplies the ground normal if it is flatter: its normal's up
/// component must exceed the contact normal's by more than this.
pub(super) const FLATTER_TREAD_MARGIN: f32 = 0.01;
/// A falling capsule can land on an edge only if the contact normal's up component exceeds this. Otherwise the edge
/// is beside its feet rather than under them.
pub(super) const EDGE_LANDING_COSINE: f32 = 0.3;
/// A surface is a ceiling if its normal's up component is below this.
pub(super) const CEILING_COSINE: f32 = -0.5;
/// Two contacts with one collider are on the same side of it if the cosine between their normals exceeds this.
pub(super) const SAME_SIDE_COSINE: f32 = 0.5;
/// Two surfaces can crush the capsule if the cosine between their normals is below this.
pub(super) const CRUSH_COSINE: f32 = -0.1;

// Moving colliders.

/// Sliding treats surfaces as moving together if their speeds along the contact normal are within this many m/s.
pub(super) const SAME_SPEED_TOLERANCE: f32 = 1e-3;
/// A collider's translation in a tick is only rounding error if its squared length, in m², is below this.
pub(super) const STILL_TRANSLATION_SQUARED: f32 = 1e-11;
/// A collider's rotation in a tick is only rounding error if the squared sine of half its angle is below this.
pub(super) const STILL_ROTATION_SQUARED: f32 = 1e-13;
