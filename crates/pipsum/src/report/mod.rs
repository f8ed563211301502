//! Answers as text, JSON, CSV and SVG.
