#tile = affine_map<(i) -> (i floordiv 2, i mod 2)>
memref.global @splat : memref<3xf32, #tile> = dense<1.5>
memref.global @zeros : memref<3xf32, #tile> = dense<0.0>
memref.global @full : memref<4xi8, #tile> = dense<7>
memref.global @hex : memref<3xi16, #tile> = dense<"0x010002000300">
memref.global @flags : memref<3xi1, #tile> = dense<[true, false, true]>
memref.global @pairs : memref<1xcomplex<f32>, #tile> = dense<[(1.0, -2.0)]>
memref.global @skewed : memref<2x2xi8, affine_map<(i, j) -> ((i + j) mod 2, i)>> = dense<[[1, 2], [3, 4]]>
// EXPECT: ML110
memref.global @clash : memref<4xi8, affine_map<(i) -> (i mod 2)>> = dense<[1, 2, 3, 4]>
// EXPECT: ML110
memref.global @huge : memref<2xi8, strided<[1000000000000]>> = dense<[1, 2]>
memref.global @one : memref<1x1xi32, strided<[1, 1]>> = dense<[[5]]>
memref.global @bits : memref<9xi1, #tile> = dense<"0x0501">
#values = dense<[1, 2, 3]> : tensor<3xi32>
"memref.global"() <{sym_name = "aliased", type = memref<3xi32, #tile>, initial_value = #values}> : () -> ()
