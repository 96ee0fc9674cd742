//! How the body that owns a model stands, for slope alignment and leg IK.
