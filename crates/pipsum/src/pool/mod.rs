//! Pools of dice: keeping, dropping, counting, exploding and drawing.
