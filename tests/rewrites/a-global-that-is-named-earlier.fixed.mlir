// The op with the layout is the global, though another one names it first.
// UNREGISTERED
// FLAGS: --normalizable-op acme.load
acme.export @g : memref<8xf32>
// EXPECT: ML102
acme.global @g : memref<4xf32, strided<[2]>>
func.func @f() {
  // EXPECT: ML112
  %m = acme.load @g : memref<4xf32, strided<[2]>>
  return
}
