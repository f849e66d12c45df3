// WHAT: On partial tiles, linalg.index becomes a loop variable that an affine.load can take.
// LAYOUTS-LEFT: none

#t = affine_map<(i,j)->(i floordiv 4, j floordiv 4, i mod 4, j mod 4)>
#id = affine_map<(i,j)->(i,j)>
!T = memref<8x8xf32,#t>
!P = memref<8x8xf32>
!Q = memref<6x6xf32,#t>
!R = memref<6x6xf32>
func.func @f(%a:!Q,%b:!R,%w:memref<6xf32>){ linalg.generic{indexing_maps=[#id,#id],iterator_types=["parallel","parallel"]} ins(%a:!Q) outs(%b:!R){^bb0(%x:f32,%y:f32): %i=linalg.index 0:index %s=affine.load %w[%i]:memref<6xf32> %m=arith.mulf %x,%s:f32 linalg.yield %m:f32} return}
