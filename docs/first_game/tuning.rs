use {bevy::prelude::*, bevy_planetwalk::prelude::*};

pub fn plugin(app: &mut App) {
    app.add_plugins((TuningPlugin::new("tuning.ron"), InspectorPlugin))
        .register_tunable::<super::ball::Throw>("Throw");
}
