//! Cycles on which two players would each rather that the other ended the game.
//!
//! Take a strategy that ends and from which nobody gains by switching. Another such strategy can
//! have other means only if, by options that are all as good as those taken, one side can keep play
//! in a set of states that the other leaves only at a loss. That side could as well hold out, and
//! make the other take the loss.

use std::cmp::Ordering;

use super::graph::{Move, OUT};
use super::groups::{Groups, arrivals};
use super::rows::Rows;
use super::ways_out::WaysOut;
use crate::context::Context;
use crate::error::Result;
use crate::model::End;

/// A choice that is made to wait so. The open moves of `ways` are the best ones, and `has_worse`
/// tells which choices have others. `turn` gives the sign of a move's scale, or `Equal` if the move
/// shrinks the result, which settles the means as an ending does.
pub(super) fn find(
    ways: &WaysOut,
    has_worse: &[bool],
    turn: impl Fn(&Move) -> Ordering,
    ctx: &Context,
) -> Result<Option<u32>> {
    // Each state is two nodes, as its result may count for or against: `2 * state + side`.
    let count = 2 * ways.rows.len();
    let holds_out = |node: usize| {
        ways.choices[node / 2].is_some_and(|end| (end == End::Low) == node.is_multiple_of(2))
    };
    let mut rows = Rows::with_room(count, 2 * ways.open.len(), ctx)?;
    for node in 0..count {
        let moves = ways.rows[node / 2].iter().zip(&ways.open[ways.rows.span(node / 2)]);
        for (step, _) in moves.filter(|(_, open)| **open) {
            let to = match turn(step) {
                sign if step.to == OUT || sign.is_eq() => OUT,
                sign => 2 * step.to + ((node as u32 % 2) ^ u32::from(sign.is_lt())),
            };
            rows.push(Move { to, ..*step })?;
        }
        rows.end_row()?;
    }
    let (arrivals, mut is_kept) = (arrivals(&rows, ctx)?, vec![true; count]);
    let mut staying: Vec<_> = rows.iter().map(<[Move]>::len).collect();
    let (mut leaving, mut has_left) = (arrivals[count].to_vec(), vec![false; rows.items().len()]);
    loop {
        while let Some((node, index)) = leaving.pop() {
            let (node, at) = (node as usize, rows.span(node as usize).start + index as usize);
            if std::mem::replace(&mut has_left[at], true) {
                continue;
            }
            (rows.items_mut()[at].to, staying[node]) = (OUT, staying[node] - 1);
            if (staying[node] == 0 || !holds_out(node)) && std::mem::take(&mut is_kept[node]) {
                leaving.extend_from_slice(&arrivals[node]);
                leaving.extend((0..rows[node].len() as u32).map(|index| (node as u32, index)));
            }
        }
        // Play stays for ever only in a strongly connected set, so moves between sets leave too.
        let groups = Groups::new(count, 0..count as u32, |node| &rows[node as usize], ctx)?;
        for group in groups.iter() {
            for &node in group.states {
                let moves = (0..).zip(&rows[node as usize]);
                let out = moves.filter(|(_, step)| step.to != OUT && group.place(step.to) == OUT);
                leaving.extend(out.map(|(index, _)| (node, index)));
            }
        }
        if leaving.is_empty() {
            let waits =
                |&node: &usize| staying[node] > 0 && !holds_out(node) && has_worse[node / 2];
            return Ok((0..count).find(waits).map(|node| node as u32 / 2));
        }
    }
}
