//! Says plainly what a computer lacks to show a window.

/// Words of Bevy's panic, and what they mean to a player.
const LACKS: [(&str, &str); 3] = [
    (
        "Failed to build event loop",
        "There is no display to open a window on. Run it on a desktop, with DISPLAY or WAYLAND_DISPLAY set.",
    ),
    ("libxkbcommon", "The keyboard library is missing. Install libxkbcommon-x11."),
    (
        "Unable to find a GPU",
        "There is no graphics driver. Install one for Vulkan, Metal or DirectX 12.",
    ),
];

/// Has the process exit with 1 and a message where Bevy would panic for want of a display or a driver. It
/// offers no way to ask first.
pub fn explain_missing_screen(program: &'static str) {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let said = panic.payload_as_str().unwrap_or_default();
        let Some((_, lack)) = LACKS.iter().find(|(words, _)| said.contains(words)) else {
            return usual(panic);
        };
        eprintln!("{program}: {lack}");
        std::process::exit(1);
    }));
}
