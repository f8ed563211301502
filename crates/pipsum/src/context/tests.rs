//! Time is supplied by a clock that the tests wind, so none of them depends on speed.

use super::*;
use crate::error::ErrorKind;

/// A context with ten seconds, whose clock gains one each time it is read.
fn hasty() -> Context {
    let readings = AtomicU64::new(0);
    Context::new()
        .with_time_limit(Duration::from_secs(10))
        .with_clock(move || Duration::from_secs(readings.fetch_add(1, Relaxed)))
}

fn spin(ctx: &Context) -> Result<()> {
    // Each meter is dropped long before it would report.
    (0..1_000_000).try_for_each(|_| ctx.meter().tick(100))
}

#[test]
fn many_short_loops_still_meet_the_time_limit() {
    assert_eq!(spin(&hasty()).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_short_step_that_comes_too_late_is_not_called_too_long() {
    let ctx = hasty();
    let second = Cost::new(1e9, 0.0);
    let late = (0..20).find_map(|_| ctx.admit(second).err()).unwrap();
    assert!(late.to_string().contains("more, past the time limit of 10"), "{late}");
    let long = hasty().admit(Cost::new(5e10, 0.0)).unwrap_err();
    assert!(long.to_string().contains("and the time limit is 10"), "{long}");
}

#[test]
fn a_monitor_cancels_every_thread() {
    let ctx = Context::new().with_monitor(|_| ControlFlow::Break(()));
    let error = ctx.par_map(vec![(); 8], |()| spin(&ctx)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cancelled);
}

#[test]
fn shared_work_keeps_its_order_even_when_nested() {
    let ctx = Context::new().with_monitor(|_| ControlFlow::Continue(()));
    let row = |i: u64| Ok(ctx.par_map((0..20).collect(), |j: u64| Ok(i * j))?.iter().sum::<u64>());
    let wanted: Vec<_> = (0..50).map(|i| 190 * i).collect();
    assert_eq!(ctx.par_map((0..50).collect(), row).unwrap(), wanted);
}

#[test]
fn optional_work_ends_by_its_count_and_not_by_the_clock() {
    let steps =
        |count: u64| move |ctx: &Context| (0..count).try_for_each(|_| ctx.meter().tick(1000));
    let stopped_clock = Context::new().with_clock(|| Duration::ZERO);
    assert_eq!(stopped_clock.optionally(0.001, steps(1000)).unwrap(), Some(()));
    assert_eq!(stopped_clock.optionally(0.001, steps(1001)).unwrap(), None);
    assert_eq!(stopped_clock.optionally(0.001, spin).unwrap(), None);

    let polls = AtomicU64::new(0);
    let racing_clock =
        Context::new().with_clock(move || Duration::from_secs(100 * polls.fetch_add(1, Relaxed)));
    assert!(racing_clock.optionally(1.0, spin).unwrap_err().is_out_of_time());
}

#[test]
fn memory_is_returned_when_its_holder_is_dropped() {
    let ctx = Context::new().with_memory_limit(100);
    let held = ctx.reserve(60).unwrap();
    assert!(ctx.reserve(60).is_err() && ctx.allocate::<u64>(u64::MAX).is_err());
    drop(held);
    assert!(ctx.reserve(100).is_ok());
}
