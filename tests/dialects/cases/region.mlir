// The operands of a launch are its region's arguments, so they change together.
// FLAGS: --config {dir}/acme.toml
// CHECK: ^bb0(%[[M:.*]]: memref<2x8xf32>, %{{.*}}: f32)
// CHECK: affine.store %{{.*}}, %[[M]][1, 3]
!tiles = memref<16xf32, affine_map<(i) -> (i floordiv 8, i mod 8)>>
func.func @f(%m: !tiles, %v: f32) {
  "acme.launch"(%m, %v) ({
  ^bb0(%inner: !tiles, %x: f32):
    affine.store %x, %inner[11] : !tiles
    "acme.end"() : () -> ()
  }) : (!tiles, f32) -> ()
  return
}
