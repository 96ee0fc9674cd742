//! Probes for the ground under a model, for slope alignment and leg IK.
