// A declared op may index its buffers alike, though their memory spaces or elements differ.
// FLAGS: --selective --normalizable-op npu.*
#tiled = affine_map<(i) -> (i floordiv 4, i mod 4)>

func.func @memory_spaces(%host: memref<16xf32, #tiled>) {
  // EXPECT: ML102
  %device = "acme.alloc"() : () -> memref<16xf32, #tiled, 1>
  "npu.memcpy"(%device, %host) : (memref<16xf32, #tiled, 1>, memref<16xf32, #tiled>) -> ()
  return
}

func.func @spellings(%a: memref<?xf32, strided<[2]>>, %b: memref<8xf16, affine_map<(i) -> (i * 2)>>) {
  "npu.narrow"(%a, %b) : (memref<?xf32, strided<[2]>>, memref<8xf16, affine_map<(i) -> (i * 2)>>) -> ()
  // EXPECT: ML101
  "acme.scan"(%a) : (memref<?xf32, strided<[2]>>) -> ()
  return
}

func.func @other_layouts_are_free(%a: memref<16xf32, strided<[2]>>, %b: memref<16xf32, #tiled>) {
  "npu.pack"(%a, %b) : (memref<16xf32, strided<[2]>>, memref<16xf32, #tiled>) -> ()
  // EXPECT: ML101
  "acme.scan"(%a) : (memref<16xf32, strided<[2]>>) -> ()
  return
}
