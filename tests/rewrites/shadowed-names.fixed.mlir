// A block that comes first at run time stands last, and a region above it reuses its names.
// FLAGS: --decompose-tuples
// BY-NAME
!even = memref<16xi32, strided<[2]>>
!part = memref<4xi32, strided<[2], offset: ?>>
!tiled = memref<?xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>

func.func @offset(%m: !even, %x: index) {
  cf.br ^define
^use:
  scf.execute_region {
    %o = arith.constant 1 : index
    %v = memref.load %s[%o] : !part
    scf.yield
  }
  return
^define:
  %o = arith.addi %x, %x : index
  // EXPECT: ML111
  %s = memref.subview %m[%o] [4] [1] : !even to !part
  cf.br ^use
}

func.func @size(%x: index) {
  cf.br ^define
^use:
  affine.for %n = 0 to 1 {
    %d = memref.dim %m, %n : !tiled
  }
  return
^define:
  %n = arith.addi %x, %x : index
  // EXPECT: ML111
  %m = memref.alloc(%n) : !tiled
  cf.br ^use
}

func.func @part(%x: index) {
  cf.br ^define
^use:
  scf.execute_region {
    %o = arith.constant 1 : index
    %a = builtin.unrealized_conversion_cast %t : tuple<index> to index
    "acme.use"(%a, %o) : (index, index) -> ()
    scf.yield
  }
  return
^define:
  %o = arith.addi %x, %x : index
  %t = builtin.unrealized_conversion_cast %o : index to tuple<index>
  cf.br ^use
}

// In one block, a later name cannot reach an earlier region.
func.func @reused(%m: memref<31xi32>, %x: index) {
  affine.for %o = 0 to 4 {
  }
  %o = arith.addi %x, %x : index
  %s_i0 = affine.apply affine_map<(d0, d1) -> (d0 * 2 + d1 * 2)>(%o, %x)
  %v = memref.load %m[%s_i0] : memref<31xi32>
  return
}
