//! Parses a tuning file into the values of its settings.

use std::{collections::BTreeMap, sync::Arc};

use bevy::reflect::{TypeInfo, TypeRegistry};
use planetwalk_core::{
    settings::{SettingsType, SettingsTypes},
    spelling::did_you_mean,
};
use planetwalk_ron::{Block, Entry, Expr, SourceError, range_of, with_tree};

use super::values::{self, Value};

/// The version of the format that is written, and the newest that is read.
pub(crate) const VERSION: u32 = 1;

/// The names of the library's own settings types. If a game lacks one of them, it has left out that plugin or feature,
/// which needs no warning.
const LIBRARY_TYPES: &str = "Air Ball BallSurface BodyCam CameraOffset ChaseCam ChaseRegion Comfort \
    FootstepSounds GaitSettings GazeSettings GravityField InputSettings LeanSettings Lens \
    PlanetAtmosphere RecordingOverlay SlopeAlign Walker";
/// The most warnings that one check of a file reports.
pub(crate) const MAX_WARNINGS: usize = 20;

/// The values under one name, by setting key, such as `Walker.walk_speed`.
pub(crate) type Group = BTreeMap<Arc<str>, Value>;

/// A parsed tuning file.
#[derive(Default)]
pub(crate) struct Contents {
    /// The values, by name.
    pub groups: BTreeMap<String, Group>,
    /// Probable mistakes that don't stop the file from loading.
    pub warnings: Vec<SourceError>,
    /// Whether the file has nothing but comments and whitespace.
    pub is_blank: bool,
}

/// Parses `text`, and stops at the first error. `kinds` are the settings types that this app has registered.
pub(crate) fn parse(
    text: &str,
    kinds: &SettingsTypes,
    types: &TypeRegistry,
) -> Result<Contents, SourceError> {
    with_tree(text, |tree| {
        let Some(root) = &tree.value else {
            return Ok(Contents { is_blank: true, ..Contents::default() });
        };
        let attributes = tree.attributes.iter().map(|it| &text[range_of(&it.span)]).collect();
        let mut parser = Parser { text, attributes, kinds, types, warnings: Vec::new() };
        let groups = parser.read_file(root)?;
        Ok(Contents { groups, warnings: parser.warnings, is_blank: false })
    })
}

/// Walks the syntax tree of a tuning file, and collects warnings on the way.
struct Parser<'a> {
    text: &'a str,
    /// The RON attributes at the top of the file, which apply to each value.
    attributes: String,
    kinds: &'a SettingsTypes,
    types: &'a TypeRegistry,
    warnings: Vec<SourceError>,
}

impl Parser<'_> {
    /// Reads the top level, `(version: …, settings: {…})`.
    fn read_file(&mut self, root: &Expr) -> Result<BTreeMap<String, Group>, SourceError> {
        let file = reject_duplicate_keys(Block::from_struct(root)?)?;
        // Check the version first: a newer file may have keys that this build would report as unknown.
        if let Some(version) = file.entries.iter().find(|entry| entry.key == "version") {
            let written = &self.text[range_of(version.value.span())];
            if ron::from_str(written) != Ok(VERSION) {
                let cause = format!(
                    "format version {written} is unknown: this build reads version {VERSION}"
                );
                return Err(SourceError::new(version.start, cause));
            }
        }
        let mut groups = BTreeMap::new();
        for entry in file.entries.iter().filter(|entry| entry.key != "version") {
            if entry.key != "settings" {
                return Err(entry.unknown_key_error("", ["version", "settings"].into_iter()));
            }
            for named in reject_duplicate_keys(Block::from_map(entry.value, self.text)?)?.entries {
                groups.insert(named.key, self.read_group(named.value)?);
            }
        }
        Ok(groups)
    }

    /// Reads all the settings under one name.
    fn read_group(&mut self, value: &Expr) -> Result<Group, SourceError> {
        let (mut group, kinds) = (Group::new(), self.kinds);
        for entry in reject_duplicate_keys(Block::from_struct(value)?)?.entries {
            match kinds.kind(&entry.key).filter(|kind| kind.name == entry.key) {
                Some(kind) => self.read_fields(&entry, kind, kind.name, kind.info, &mut group)?,
                None => self.skip_unknown_type(&entry)?,
            }
        }
        Ok(group)
    }

    /// Handles a settings type that this build doesn't have.
    ///
    /// The type may belong to another build, so it is skipped and stays in the file. But if its name is a typo for a
    /// known type and all its fields belong to that type, then it is misspelt, which is an error.
    fn skip_unknown_type(&mut self, entry: &Entry) -> Result<(), SourceError> {
        if LIBRARY_TYPES.split(' ').any(|name| name == entry.key) {
            return Ok(());
        }
        let names = self.kinds.iter().map(|kind| kind.name);
        let suggestion =
            did_you_mean(&entry.key, names.clone()).and_then(|name| self.kinds.kind(name));
        let fields = suggestion.and_then(|kind| kind.info.as_struct().ok());
        if let (Some(fields), Ok(block)) = (fields, Block::from_struct(entry.value))
            && !block.entries.is_empty()
            && block.entries.iter().all(|field_entry| fields.field(&field_entry.key).is_some())
        {
            return Err(entry.unknown_key_error("", names));
        }
        let advice =
            suggestion.map(|kind| format!(". Did you mean `{}`?", kind.name)).unwrap_or_default();
        let cause =
            format!("this build has no settings called `{}`, so they have no effect", entry.key);
        self.warn(SourceError::new(entry.start, cause + &advice));
        Ok(())
    }

    /// Reads the settings type `kind`, or a struct nested in it, into `group`. `info` describes the struct that is
    /// being read, and `key` is the common prefix of its settings' keys.
    fn read_fields(
        &mut self,
        entry: &Entry,
        kind: &SettingsType,
        key: &str,
        info: &'static TypeInfo,
        group: &mut Group,
    ) -> Result<(), SourceError> {
        let block = reject_duplicate_keys(Block::from_struct(entry.value)?)?;
        let expected_name = info.type_path_table().ident().unwrap_or_default();
        if let Some(other) = block.type_name.filter(|name| *name != expected_name) {
            return Err(SourceError::new(
                entry.start,
                format!("`{key}` is a `{expected_name}`, not a `{other}`"),
            ));
        }
        let fields = info.as_struct().map_err(|error| SourceError::new(entry.start, error))?;
        for entry in &block.entries {
            let (field_key, value) = (format!("{key}.{}", entry.key), range_of(entry.value.span()));
            if let Some(setting) = kind.settings.iter().find(|setting| *setting.key == field_key) {
                let text = &self.text[value.clone()];
                let parsed = values::from_text(setting, &self.attributes, text, self.types)
                    .map_err(|cause| SourceError::new(value.start, cause))?;
                if let Some(cause) = values::degrees_warning(setting, &*parsed) {
                    self.warn(SourceError::new(value.start, cause));
                }
                group.insert(setting.key.clone(), parsed);
            } else if let Some(info) = fields.field(&entry.key).and_then(|field| field.type_info())
            {
                self.read_fields(entry, kind, &field_key, info, group)?;
            } else {
                return Err(entry
                    .unknown_key_error(&format!("{key}."), fields.field_names().iter().copied()));
            }
        }
        Ok(())
    }

    /// Adds a warning, unless the list is full or already has the same message.
    fn warn(&mut self, warning: SourceError) {
        if self.warnings.len() < MAX_WARNINGS
            && self.warnings.iter().all(|it| it.cause != warning.cause)
        {
            self.warnings.push(warning);
        }
    }
}

/// Returns `block`, or an error if it has the same key twice.
fn reject_duplicate_keys(block: Block) -> Result<Block, SourceError> {
    let duplicate = block.duplicate_key_errors().next();
    duplicate.map_or(Ok(block), Err)
}
