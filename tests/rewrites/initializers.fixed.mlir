memref.global @splat : memref<2x2xf32> = dense<[[1.5, 1.5], [1.5, 0.0]]>
memref.global @zeros : memref<2x2xf32> = dense<0.0>
memref.global @full : memref<2x2xi8> = dense<7>
memref.global @hex : memref<2x2xi16> = dense<"0x0100020003000000">
memref.global @flags : memref<2x2xi1> = dense<[[true, false], [true, false]]>
memref.global @pairs : memref<1x2xcomplex<f32>> = dense<[[(1.0, -2.0), (0.0, 0.0)]]>
memref.global @skewed : memref<2x2xi8> = dense<[[1, 4], [2, 3]]>
// EXPECT: ML110
memref.global @clash : memref<4xi8, affine_map<(i) -> (i mod 2)>> = dense<[1, 2, 3, 4]>
// EXPECT: ML110
memref.global @huge : memref<2xi8, strided<[1000000000000]>> = dense<[1, 2]>
memref.global @one : memref<1xi32> = dense<[5]>
memref.global @bits : memref<5x2xi1> = dense<[[true, false], [true, false], [false, false], [false, false], [true, false]]>
"memref.global"() <{sym_name = "aliased", type = memref<2x2xi32>, initial_value = dense<[[1, 2], [3, 0]]> : tensor<2x2xi32>}> : () -> ()
