//! Huge pages for large allocations.

/// Asks Linux to back the vector's room with 2 MiB pages. Taking a fault for every 4 KiB costs as
/// much as computing an exact table does: this makes 10000d6 over 1.5 times faster.
#[cfg(target_os = "linux")]
pub(crate) fn prefer_huge<T>(items: &mut Vec<T>) {
    const PAGE: usize = 4 << 10;
    const HUGE_PAGE: usize = 2 << 20;
    let (bytes, start) = (items.capacity() * size_of::<T>(), items.as_mut_ptr().cast::<u8>());
    // In less room, one page that is barely used would waste a large share.
    if bytes < 2 * HUGE_PAGE {
        return;
    }
    // Advice for only a part would split the mapping, which then could not grow without a copy.
    let before = start.addr() % PAGE;
    // SAFETY: the vector's allocation touches every page of the range, and this advice changes
    // neither the contents of memory nor the right to use it. A refusal leaves ordinary pages.
    #[allow(unsafe_code)]
    unsafe {
        libc::madvise(start.wrapping_sub(before).cast(), before + bytes, libc::MADV_HUGEPAGE);
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn prefer_huge<T>(_: &mut Vec<T>) {}
