//! Reads a tuning file's settings.

use std::{collections::BTreeMap, sync::Arc};

use bevy::reflect::{TypeInfo, TypeRegistry};
use planetwalk_core::settings::{SettingsType, SettingsTypes};
use planetwalk_core::spelling::nearest;
use planetwalk_ron::{Block, Entry, Expr, Fault, range_of, with_tree};

use crate::values::{self, Value};

/// The version of the format that is written, and the newest that is read.
pub(crate) const VERSION: u32 = 1;

/// The library's own types. A game that lacks one has left out its plugin or its feature, which needs
/// no warning.
const LIBRARY_TYPES: &str = "Air Ball BallSurface BodyCam CameraOffset ChaseCam ChaseRegion Comfort \
    FootstepSounds GaitSettings GazeSettings GravityField InputSettings LeanSettings Lens \
    PlanetAtmosphere RecordingOverlay SlopeAlign Walker";
/// No more doubts than this are told of one file.
pub(crate) const MOST_DOUBTS: usize = 20;

/// The values of one name, by their settings' keys.
pub(crate) type Group = BTreeMap<Arc<str>, Value>;

#[derive(Default)]
pub(crate) struct Contents {
    pub groups: BTreeMap<String, Group>,
    /// What was read, but is probably a slip.
    pub doubts: Vec<Fault>,
    /// It has nothing but comments and space.
    pub is_blank: bool,
}

pub(crate) fn parse(
    text: &str,
    kinds: &SettingsTypes,
    types: &TypeRegistry,
) -> Result<Contents, Fault> {
    with_tree(text, |tree| {
        let Some(root) = &tree.value else {
            return Ok(Contents { is_blank: true, ..Contents::default() });
        };
        let attributes = tree.attributes.iter().map(|it| &text[range_of(&it.span)]).collect();
        let mut reader = Reader { text, attributes, kinds, types, doubts: Vec::new() };
        let groups = reader.read_file(root)?;
        Ok(Contents { groups, doubts: reader.doubts, is_blank: false })
    })
}

struct Reader<'a> {
    text: &'a str,
    attributes: String,
    kinds: &'a SettingsTypes,
    types: &'a TypeRegistry,
    doubts: Vec<Fault>,
}

impl Reader<'_> {
    fn read_file(&mut self, root: &Expr) -> Result<BTreeMap<String, Group>, Fault> {
        let file = without_repeats(Block::of_fields(root)?)?;
        // A newer file may have anything else in it.
        if let Some(version) = file.entries.iter().find(|entry| entry.key == "version") {
            let written = &self.text[range_of(version.value.span())];
            if ron::from_str(written) != Ok(VERSION) {
                let cause = format!(
                    "format version {written} is unknown: this build reads version {VERSION}"
                );
                return Err(Fault::new(version.start, cause));
            }
        }
        let mut groups = BTreeMap::new();
        for entry in file.entries.iter().filter(|entry| entry.key != "version") {
            if entry.key != "settings" {
                return Err(entry.unknown("", ["version", "settings"].into_iter()));
            }
            for named in without_repeats(Block::of_names(entry.value, self.text)?)?.entries {
                groups.insert(named.key, self.read_group(named.value)?);
            }
        }
        Ok(groups)
    }

    fn read_group(&mut self, value: &Expr) -> Result<Group, Fault> {
        let (mut group, kinds) = (Group::new(), self.kinds);
        for entry in without_repeats(Block::of_fields(value)?)?.entries {
            match kinds.kind(&entry.key).filter(|kind| kind.name == entry.key) {
                Some(kind) => self.read_fields(&entry, (kind, kind.name, kind.info), &mut group)?,
                None => self.pass_over(&entry)?,
            }
        }
        Ok(group)
    }

    /// A type that this build lacks may be another build's, and stays in the file. But one with nearly
    /// the name of a known type, and with its fields, is misspelt.
    fn pass_over(&mut self, entry: &Entry) -> Result<(), Fault> {
        if LIBRARY_TYPES.split(' ').any(|name| name == entry.key) {
            return Ok(());
        }
        let names = self.kinds.iter().map(|kind| kind.name);
        let meant = nearest(&entry.key, names.clone()).and_then(|name| self.kinds.kind(name));
        let fields = meant.and_then(|kind| kind.info.as_struct().ok());
        if let (Some(fields), Ok(block)) = (fields, Block::of_fields(entry.value))
            && !block.entries.is_empty()
            && block.entries.iter().all(|own| fields.field(&own.key).is_some())
        {
            return Err(entry.unknown("", names));
        }
        let advice =
            meant.map(|kind| format!(". Did you mean `{}`?", kind.name)).unwrap_or_default();
        let cause =
            format!("this build has no settings called `{}`, so they have no effect", entry.key);
        self.doubt(Fault::new(entry.start, cause + &advice));
        Ok(())
    }

    /// Reads a kind, or a struct inside it, whose settings' keys begin with `key`.
    fn read_fields(
        &mut self,
        entry: &Entry,
        (kind, key, info): (&SettingsType, &str, &'static TypeInfo),
        group: &mut Group,
    ) -> Result<(), Fault> {
        let block = without_repeats(Block::of_fields(entry.value)?)?;
        let own_name = info.type_path_table().ident().unwrap_or_default();
        if let Some(other) = block.type_name.filter(|name| *name != own_name) {
            return Err(Fault::new(
                entry.start,
                format!("`{key}` is a `{own_name}`, not a `{other}`"),
            ));
        }
        let fields = info.as_struct().map_err(|error| Fault::new(entry.start, error))?;
        for entry in &block.entries {
            let (inner, value) = (format!("{key}.{}", entry.key), range_of(entry.value.span()));
            if let Some(setting) = kind.settings.iter().find(|setting| *setting.key == inner) {
                let text = (&*self.attributes, &self.text[value.clone()]);
                let read = values::from_text(setting, text, self.types)
                    .map_err(|cause| Fault::new(value.start, cause))?;
                if let Some(cause) = values::doubt_about(setting, &*read) {
                    self.doubt(Fault::new(value.start, cause));
                }
                group.insert(setting.key.clone(), read);
            } else if let Some(info) = fields.field(&entry.key).and_then(|field| field.type_info())
            {
                self.read_fields(entry, (kind, &inner, info), group)?;
            } else {
                return Err(entry.unknown(&format!("{key}."), fields.field_names().iter().copied()));
            }
        }
        Ok(())
    }

    fn doubt(&mut self, fault: Fault) {
        if self.doubts.len() < MOST_DOUBTS && self.doubts.iter().all(|it| it.cause != fault.cause) {
            self.doubts.push(fault);
        }
    }
}

fn without_repeats(block: Block) -> Result<Block, Fault> {
    let repeat = block.repeats().next();
    repeat.map_or(Ok(block), Err)
}
