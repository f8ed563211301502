// Tells a browser that is too old so. It is written in the JavaScript of 2009, for all to read.

// biome-ignore-all lint/complexity: newer syntax would stop the browsers that this is for.
(function () {
  // The smallest module with a vector type: one function type that takes a v128.
  var SIMD = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 1, 123, 0];
  var isRecent =
    window.WebAssembly &&
    WebAssembly.validate(new Uint8Array(SIMD)) &&
    window.CompressionStream &&
    Array.prototype.toReversed;
  if (isRecent) return;
  document.getElementById("old-browser").removeAttribute("hidden");
  document.body.className = "unsupported";
})();
