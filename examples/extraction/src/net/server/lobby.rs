//! The rooms, and who is in them.

use bevy::prelude::*;

use crate::{
    names::folded,
    net::{LobbyView, ROOM_SIZE, Refusal, RoomSummary, RoomView, checked_name},
    rules::MOST_ROUNDS,
};

pub(super) struct Member {
    pub link: Entity,
    pub name: String,
    /// Their player, from the start of a round until they return from it.
    pub player: Option<Entity>,
}

pub(super) struct Room {
    pub name: String,
    /// The slot of its rounds.
    pub slot: u8,
    /// The first is the owner. It is never empty.
    pub members: Vec<Member>,
    /// It stays after its end, for as long as anyone looks at its results.
    pub round: Option<Entity>,
    pub is_playing: bool,
}

#[derive(Resource, Default)]
pub(super) struct Lobby {
    pub rooms: Vec<Room>,
}

impl Room {
    fn has(&self, link: Entity) -> bool {
        self.members.iter().any(|member| member.link == link)
    }
}

impl Lobby {
    pub fn room_of(&mut self, link: Entity) -> Result<&mut Room, Refusal> {
        self.rooms.iter_mut().find(|room| room.has(link)).ok_or(Refusal::NotInRoom)
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.rooms.iter().flat_map(|room| &room.members)
    }

    /// Checks that `link` is free to enter a room, and finds the one of this name.
    fn find(&mut self, name: &str, link: Entity) -> Result<Option<&mut Room>, Refusal> {
        if self.room_of(link).is_ok() {
            return Err(Refusal::AlreadyInRoom);
        }
        Ok(self.rooms.iter_mut().find(|room| folded(&room.name) == folded(name)))
    }

    pub fn create(&mut self, name: &str, owner: Member) -> Result<(), Refusal> {
        let name = checked_name(name)?;
        if self.find(&name, owner.link)?.is_some() {
            return Err(Refusal::RoomNameTaken(name));
        }
        let is_free = |slot: &u8| self.rooms.iter().all(|room| room.slot != *slot);
        let slot = (0..MOST_ROUNDS).find(is_free).ok_or(Refusal::TooManyRooms)?;
        info!("\"{}\" opened room \"{name}\"", owner.name);
        self.rooms.push(Room { name, slot, members: vec![owner], round: None, is_playing: false });
        Ok(())
    }

    pub fn join(&mut self, name: &str, member: Member) -> Result<(), Refusal> {
        let name = checked_name(name)?;
        match self.find(&name, member.link)? {
            None => Err(Refusal::UnknownRoom(name)),
            Some(room) if room.members.len() >= ROOM_SIZE => Err(Refusal::RoomFull(name)),
            Some(room) if room.is_playing => Err(Refusal::RoomStarted(name)),
            Some(room) => {
                info!("\"{}\" entered room \"{}\"", member.name, room.name);
                room.members.push(member);
                Ok(())
            }
        }
    }

    /// The room that `link` may start.
    pub fn room_to_start(&mut self, link: Entity) -> Result<&mut Room, Refusal> {
        let room = self.room_of(link)?;
        if room.members[0].link != link {
            Err(Refusal::NotOwner)
        } else if room.is_playing {
            Err(Refusal::RoomStarted(room.name.clone()))
        } else {
            Ok(room)
        }
    }

    pub fn leave(&mut self, link: Entity) {
        self.rooms.retain_mut(|room| {
            for member in room.members.extract_if(.., |member| member.link == link) {
                info!("\"{}\" left room \"{}\"", member.name, room.name);
            }
            if room.members.is_empty() {
                info!("room \"{}\" closed", room.name);
            }
            !room.members.is_empty()
        });
    }

    pub fn view(&self, link: Entity) -> LobbyView {
        let summary = |room: &Room| RoomSummary {
            name: room.name.clone(),
            members: room.members.len(),
            is_playing: room.is_playing,
        };
        let own = self.rooms.iter().find(|room| room.has(link)).map(|room| RoomView {
            name: room.name.clone(),
            members: room.members.iter().map(|member| member.name.clone()).collect(),
            is_owner: room.members[0].link == link,
            is_playing: room.is_playing,
        });
        LobbyView { rooms: self.rooms.iter().map(summary).collect(), room: own }
    }
}
