//! Every speed-up against the plain method.
