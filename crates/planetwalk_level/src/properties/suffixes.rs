//! The name suffixes that Godot's scene importer reads, such as `-colonly`.

use super::{schema::ColliderShape, values::Choice};

/// What a suffix asks for. Unlike a property, none but `is_left_out` holds for the object's children.
#[derive(Clone, Copy, Default)]
pub(super) struct Suffix {
    pub collider: Choice<ColliderShape>,
    pub is_mesh_hidden: bool,
    pub is_dynamic: bool,
    pub is_left_out: bool,
}

impl Suffix {
    /// Reads the suffix of an object's name, or else that of its mesh's name. The order of the tests is Godot's.
    pub fn of(name: &str, mesh: Option<&gltf::Mesh>) -> Self {
        let (name, none) = (stem(name), Self::default());
        let mesh_name = stem(mesh.and_then(gltf::Mesh::name).unwrap_or_default());
        let has = |suffix| has_suffix(&name, suffix);
        // "Yes" is a triangle mesh, except on a dynamic body, which would have no volume then.
        let (concave, convex) = (Choice::Yes, Choice::Is(ColliderShape::Hull));
        match mesh {
            _ if has("noimp") => Self { is_left_out: true, ..none },
            None => none,
            _ if has("occonly") => Self { is_left_out: true, ..none },
            _ if has("navmesh") => Self { collider: Choice::No, is_mesh_hidden: true, ..none },
            _ if has("colonly") => Self { collider: concave, is_mesh_hidden: true, ..none },
            _ if has("convcolonly") => Self { collider: convex, is_mesh_hidden: true, ..none },
            _ if has("rigid") => Self { is_dynamic: true, ..none },
            _ if has("col") => Self { collider: concave, ..none },
            _ if has("convcol") => Self { collider: convex, ..none },
            _ if has_suffix(&mesh_name, "col") => Self { collider: concave, ..none },
            _ if has_suffix(&mesh_name, "convcol") => Self { collider: convex, ..none },
            _ => none,
        }
    }
}

/// A name in lower case, without the number that ends the name of a copy, such as Blender's `.001`.
fn stem(name: &str) -> String {
    let is_tail = |it: char| it.is_ascii_digit() || it <= ' ' || it == '.' || it == '_';
    name.trim_end_matches(is_tail).to_lowercase()
}

/// Whether `stem` ends in `-suffix` or `_suffix`, or has `$suffix` anywhere.
fn has_suffix(stem: &str, suffix: &str) -> bool {
    stem.strip_suffix(suffix).is_some_and(|rest| rest.ends_with(['-', '_']))
        || stem.split('$').skip(1).any(|part| part.starts_with(suffix))
}
