//! What a lens needs changed on cameras for a while, and how that is undone.

use bevy::{
    camera::Hdr,
    core_pipeline::tonemapping::Tonemapping,
    post_process::{auto_exposure::AutoExposure, bloom::Bloom},
    prelude::*,
};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Needs {
    /// Cameras draw over each other only if all or none are `Hdr`.
    pub hdr: bool,
    pub auto_exposure: bool,
    /// A later camera tone-maps the whole picture.
    pub no_tonemapping: bool,
}

/// What a camera has been given, as against what the game gave it.
#[derive(Component)]
pub(super) struct Loan {
    pub needs: Needs,
    pub hdr: bool,
    auto_exposure: bool,
    own_tonemapping: Option<Tonemapping>,
}

pub(super) fn lend(mut camera: EntityWorldMut, needs: Needs) {
    if let Some(old) = camera.take::<Loan>() {
        if old.auto_exposure {
            camera.remove::<AutoExposure>();
        }
        // The game may have added bloom meanwhile.
        if old.hdr && !camera.contains::<Bloom>() {
            camera.remove::<Hdr>();
        }
        if let Some(own) = old.own_tonemapping.filter(|_| camera.get() == Some(&Tonemapping::None))
        {
            camera.insert(own);
        }
    }
    if needs == Needs::default() {
        return;
    }
    let loan = Loan {
        needs,
        hdr: needs.hdr && !camera.contains::<Hdr>(),
        auto_exposure: needs.auto_exposure && !camera.contains::<AutoExposure>(),
        own_tonemapping: camera.get().copied().filter(|_| needs.no_tonemapping),
    };
    if loan.hdr {
        camera.insert(Hdr);
    }
    if loan.auto_exposure {
        camera.insert(AutoExposure::default());
    }
    if loan.own_tonemapping.is_some() {
        camera.insert(Tonemapping::None);
    }
    camera.insert(loan);
}
