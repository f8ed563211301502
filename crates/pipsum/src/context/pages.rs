//! Huge pages for large allocations.

/// Asks Linux to back the vector's room with 2 MiB pages. Taking a fault for every 4 KiB costs as
/// much as computing an exact table does: this makes 10000d6 over 1.5 times faster.
#[cfg(target_os = "linux")]
pub(super) fn prefer_huge<T>(items: &mut Vec<T>) {
    const HUGE_PAGE: usize = 2 << 20;
    let room = items.spare_capacity_mut();
    let (bytes, start) = (size_of_val(room), room.as_mut_ptr().cast::<u8>());
    let skipped = start.align_offset(HUGE_PAGE);
    // In less room, one page that is barely used would waste a large share.
    if bytes < 2 * HUGE_PAGE || skipped > HUGE_PAGE {
        return;
    }
    let length = (bytes - skipped) / HUGE_PAGE * HUGE_PAGE;
    // SAFETY: the range lies within the vector's allocation, and this advice changes neither the
    // contents of memory nor the right to use it. A refusal leaves ordinary pages.
    #[allow(unsafe_code)]
    unsafe {
        libc::madvise(start.add(skipped).cast(), length, libc::MADV_HUGEPAGE);
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn prefer_huge<T>(_: &mut Vec<T>) {}
