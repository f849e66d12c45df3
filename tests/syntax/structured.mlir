// scf, affine, vector and linalg: implied terminators, elided bodies, and braces that hold one name or none.
#same = affine_map<(i) -> (i)>
#inside = affine_set<(i)[n] : (i >= 0, i <= n, n - i < = 4)>
func.func private @stop(memref<4xf32>)
func.func private @negate(f32) -> f32
func.func @loops(%m: memref<4xf32>, %t: tensor<4xf32>, %n: index, %c: i1) -> tensor<4xf32> {
  call @stop(%m) {noreturn} : (memref<4xf32>) -> ()
  call @stop(%m) {
    acme.yield
  } : (memref<4xf32>) -> ()
  constant @stop : (memref<4xf32>) -> ()
  affine.for %i = 0 to 4 {}
  affine.for %i = max #same(%n) to min #same(%n) {
    affine.if #inside(%i)[%n] { gpu.barrier } else {} {acme.return}
  } {acme.terminator}
  scf.index_switch %n {acme.yield}
  case 1 { scf.yield }
  default { scf.yield }
  scf.parallel (%i) = (%n) to (%n) step (%n) {
    scf.reduce
  }
  scf.while : () -> () {
    scf.condition(%c)
  } do { scf.yield } attributes {acme.yield}
  scf.forall (%i, %j) in (%n, 2) {}
  %r = scf.forall (%i) = (0) to (%n) step (2) shared_outs(%out = %t) -> tensor<4xf32> {
    %part = tensor.extract_slice %out[%i] [2] [1] : tensor<4xf32> to tensor<2xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i] [2] [1] : tensor<2xf32> into tensor<4xf32>
    }
  } {mapping = [#gpu.thread<x>]}
  %i = arith.constant 0 : index
  return %r : tensor<4xf32>
}
func.func @vectors(%m: memref<4xf32>, %i: index, %mask: vector<4xi1>, %pad: f32) -> f32 {
  %v = vector.mask %mask { vector.transfer_read %m[%i], %pad : memref<4xf32>, vector<4xf32> }
    : vector<4xi1> -> vector<4xf32>
  %sum = vector.mask %mask { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  vector.mask %mask { vector.yield } : vector<4xi1>
  vector.print str "done"
  "acme.probe"(%sum) : (f32) -> ()
  vector.print punctuation <newline>
  return %sum : f32
}
func.func @linalg(%a: memref<4xi32>, %f: memref<4xf32>, %sum: memref<i32>, %m: memref<4x4xf32>) {
  linalg.map { arith.addi } ins(%a, %a : memref<4xi32>, memref<4xi32>) outs(%a : memref<4xi32>)
  linalg.map { func.call {callee = @negate} } ins(%f : memref<4xf32>) outs(%f : memref<4xf32>)
  linalg.reduce { arith.addi {overflowFlags = #arith.overflow<nsw>} }
  ins(%a : memref<4xi32>)
  outs(%sum : memref<i32>)
  dimensions = [0]
  linalg.reduce ins(%a : memref<4xi32>) outs(%sum : memref<i32>) dimensions = [0]
    (%x: i32, %so_far: i32) {
      %next = arith.subi %so_far, %x : i32
      linalg.yield %next : i32
    }
  linalg.matmul <{operandSegmentSizes = array<i32: 2, 1>}>
    ins(%m, %m : memref<4x4xf32>, memref<4x4xf32>) outs(%m : memref<4x4xf32>)
  linalg.generic {indexing_maps = [#same], iterator_types = ["parallel"]} outs(%f : memref<4xf32>)
  attrs = {acme.yield} {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}
