//! How a walker's state follows a shift of the origin or a time skip.

use bevy::prelude::*;
use planetwalk_core::relocation::{Relocate, Relocation};

use crate::WalkerState;

impl Relocate for WalkerState {
    const IS_SILENT: bool = true;

    fn relocate(&mut self, by: &Relocation) {
        self.relocate_after_write(by);
        let requests = &mut self.requests;
        requests.teleport = requests.teleport.map(|point| by.point(point));
        requests.face = requests.face.map(|direction| by.direction(direction));
        requests.launch = requests.launch.map(|velocity| by.direction(velocity));
        requests.knock_back = by.direction(requests.knock_back);
    }

    fn relocate_after_write(&mut self, by: &Relocation) {
        if !by.includes_carrier() {
            self.detach_from_carrier();
        }
        let is_carried = self.carrier.is_some();
        for velocity in [&mut self.velocity, &mut self.achieved_velocity] {
            *velocity = if is_carried { by.direction(*velocity) } else { by.velocity(*velocity) };
        }
        self.position = by.point(self.position);
        self.sync.written_velocity = by.velocity(self.sync.written_velocity);
        self.orientation.frame = by.rotation(self.orientation.frame);
        self.orientation.weightless_up = self.orientation.weightless_up.map(|up| by.direction(up));
        // Contact points are relative to the walker's origin.
        self.contacts.rotate(by.rotation(Quat::IDENTITY));
        self.carrier.relocate(by);
        self.control.input_latch.relocate(by);
        if let Some(load) = &mut self.dynamics.load {
            (load.velocity, load.force) = (by.velocity(load.velocity), by.direction(load.force));
        }
    }
}
