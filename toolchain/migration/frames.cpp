// Where a twin's locals live. When a frame moves, the runtime corrects the pointers to it that are in the
// live values, and it cannot find any others. So a local stays in the frame only if its address can be shown
// to travel in nothing but values, arguments and results. If it may reach memory, an integer or code that we
// cannot see, the local goes on the thread's data stack, which never moves. So do variable-length arrays, and
// the arguments of variadic calls, to which a va_list points.
//
// The runtime tells whose local a pointer belongs to by its value alone, so a live pointer must lie within
// its local, or just past it. Inside a function, sites.cpp sees to that. An address that crosses a call must
// be known to, or that local too goes on the data stack.
#include <llvm/IR/DebugInfoMetadata.h>

#include "toolchain/migration/passes.hpp"

using namespace llvm;

namespace toolchain::migration {
namespace {

constexpr std::uint64_t word_bytes = 4;

// A place in the metadata is 16 bits, so a frame must stay well under 256 KiB.
constexpr std::uint64_t max_locals_bytes = 64 << 10;

std::uint64_t size_of(Type* type, const Function& function) {
  return alignTo(function.getParent()->getDataLayout().getTypeAllocSize(type), word_bytes);
}

std::uint64_t size_of(const AllocaInst& local) {
  return alignTo(*local.getAllocationSizeInBits(local.getModule()->getDataLayout()) / 8, word_bytes);
}

// The ways in which a pointer can get from one value to another, in the whole program. A function stands for
// its result.
class Flows {
 public:
  explicit Flows(Module& program) {
    for (Function& function : program) {
      if (address_is_taken(function)) escaping_.insert(&function);
      for (const Argument& argument : function.args()) add_uses(argument);
      for (const Instruction* const instruction : all<Instruction>(function)) add_uses(*instruction);
    }
    find_strays(program);
    spread(escaping_, sources_);
  }

  bool escapes(const Value* pointer) const { return escaping_.contains(pointer); }

  SetVector<const Value*> reached_from(SetVector<const Value*> pointers) const {
    spread(pointers, sinks_);
    return pointers;
  }

 private:
  using Edges = DenseMap<const Value*, std::vector<const Value*>>;

  static void spread(SetVector<const Value*>& values, const Edges& edges) {
    for (std::size_t next = 0; next < values.size(); ++next) values.set_union(edges.lookup(values[next]));
  }

  void add(const Value* from, const Value* to) {
    sinks_[from].push_back(to);
    sources_[to].push_back(from);
  }

  static const Function* visible_callee(const CallBase& call) {
    const Function* const callee = call.getCalledFunction();
    return callee && !callee->isDeclaration() ? callee : nullptr;
  }

  void add_uses(const Value& value) {
    if (const auto* const call = dyn_cast<CallBase>(&value); call && direct_callee(*call)) {
      if (visible_callee(*call)) add(visible_callee(*call), call);
      if (!call->getCalledFunction()) escaping_.insert(direct_callee(*call));
    }
    if (!value.getType()->isPointerTy()) return;
    for (const Use& use : value.uses())
      if (!follow(use)) escaping_.insert(&value);
  }

  // The fewest bytes that a pointer's local may have below it and above it.
  struct Room {
    std::int64_t below, above;
    unsigned revisions = 0;

    bool is_outside() const { return below < 0 || above < 0; }
    bool covers(const Room& other) const { return below <= other.below && above <= other.above; }
  };
  static constexpr Room unknown_room{-1, -1, 0};
  static constexpr unsigned max_revisions = 64;  // a pointer that steps in a loop would never settle

  static Room room_at(const Value& derived, Room room) {
    const auto* const element = dyn_cast<GetElementPtrInst>(&derived);
    if (!element) return room;
    APInt offset(32, 0);
    if (room.is_outside() ||
        !element->accumulateConstantOffset(element->getModule()->getDataLayout(), offset))
      return unknown_room;
    return {room.below + offset.getSExtValue(), room.above - offset.getSExtValue()};
  }

  static bool enters_twin(const Value& pointer) {
    if (const auto* const argument = dyn_cast<Argument>(&pointer))
      return argument->getParent()->hasFnAttribute(movable_attribute);
    const auto* const call = dyn_cast<CallBase>(&pointer);
    return call && call->getFunction()->hasFnAttribute(movable_attribute);
  }

  void find_strays(Module& program) {
    DenseMap<const Value*, Room> rooms;
    SetVector<const Value*> changed;
    for (Function& function : program) {
      if (!function.hasFnAttribute(movable_attribute)) continue;
      for (const AllocaInst* const local : all<AllocaInst>(function)) {
        if (!local->isStaticAlloca()) continue;
        rooms[local] = {0, std::int64_t(size_of(*local))};
        changed.insert(local);
      }
    }
    while (!changed.empty()) {
      const Value* const from = changed.pop_back_val();
      for (const Value* const to : sinks_.lookup(from)) {
        const Room offered = room_at(*to, rooms.lookup(from));
        if (offered.is_outside() && enters_twin(*to)) {
          escaping_.insert(from);
          continue;
        }
        const auto [entry, is_new] = rooms.try_emplace(to, Room{offered.below, offered.above});
        Room& room = entry->second;
        if (!is_new && (room.is_outside() || room.covers(offered))) continue;
        room = {std::min(room.below, offered.below), std::min(room.above, offered.above), room.revisions + 1};
        if (room.revisions > max_revisions) room = unknown_room;
        changed.insert(to);
      }
    }
  }

  // False if the pointer may be lost from sight here.
  bool follow(const Use& use) {
    const auto* const user = cast<Instruction>(use.getUser());
    if (llvm::isa<LoadInst, ICmpInst>(user)) return true;
    if (llvm::isa<StoreInst>(user)) return use.getOperandNo() == StoreInst::getPointerOperandIndex();
    if (const auto* const call = dyn_cast<CallBase>(user)) return follow_argument(*call, use);
    const bool derives = llvm::isa<GetElementPtrInst, BitCastInst, PHINode, SelectInst, FreezeInst>(user);
    if (derives && user->getType()->isPointerTy()) {
      add(use.get(), user);
      return true;
    }
    if (llvm::isa<ReturnInst>(user)) add(use.get(), user->getFunction());
    return llvm::isa<ReturnInst>(user);
  }

  bool follow_argument(const CallBase& call, const Use& use) {
    if (!call.isArgOperand(&use) || call.isInlineAsm()) return false;
    const unsigned number = call.getArgOperandNo(&use);
    if (llvm::isa<MemIntrinsic, VAStartInst, VACopyInst, VAEndInst>(call)) return true;
    if (number >= call.getFunctionType()->getNumParams()) return false;
    if (call.isByValArgument(number)) return true;  // it is copied before the callee does anything else
    const Function* const callee = visible_callee(call);
    if (!callee) return !is_site(call) && call.doesNotCapture(number);
    add(use.get(), callee->getArg(number));
    return true;
  }

  Edges sinks_, sources_;
  SetVector<const Value*> escaping_;
};

// What is left of the debug information is the variables' names. The hints are of no more use, and would keep
// values alive.
void drop_hints(Function& twin) {
  for (DbgVariableIntrinsic* const hint : all<DbgVariableIntrinsic>(twin)) {
    Value* const value = hint->hasArgList() ? nullptr : hint->getVariableLocationOp(0);
    if (isa_and_nonnull<Instruction, Argument>(value) && source_name(*value).empty() &&
        (llvm::isa<AllocaInst>(value) || hint->getExpression()->getNumElements() == 0))
      value->setName(hint->getVariable()->getName() + Twine(end_of_name));
  }
  // The optimiser may describe a variable in memory only by the values that are stored to it.
  for (StoreInst* const store : all<StoreInst>(twin)) {
    Value* const local = store->getPointerOperand()->stripPointerCasts();
    const auto* const hint = dyn_cast_or_null<DbgValueInst>(store->getPrevNode());
    if (hint && !hint->hasArgList() && hint->getValue() == store->getValueOperand() &&
        llvm::isa<AllocaInst>(local) && source_name(*local).empty())
      local->setName(hint->getVariable()->getName() + Twine(end_of_name));
  }
  for (IntrinsicInst* const hint : all<IntrinsicInst>(twin))
    if (hint->isAssumeLikeIntrinsic() && hint->getType()->isVoidTy()) hint->eraseFromParent();
  for (FreezeInst* const freeze : all<FreezeInst>(twin)) {
    freeze->replaceAllUsesWith(freeze->getOperand(0));
    freeze->eraseFromParent();
  }
}

Value* at_offset(IRBuilder<>& builder, Value* base, std::uint64_t offset, Type* pointer_type) {
  Value* const bytes = builder.CreateBitCast(base, builder.getInt8PtrTy());
  return builder.CreateBitCast(builder.CreateConstGEP1_32(builder.getInt8Ty(), bytes, offset), pointer_type);
}

// The data stack's operations; see runtime/migrate/stacks.c.
Value* mark(IRBuilder<>& builder) { return call_runtime(builder, "__migrate_mark", builder.getInt8PtrTy()); }
void release(IRBuilder<>& builder, Value* to) {
  call_runtime(builder, "__migrate_release", builder.getVoidTy(), {to});
}
Value* reserve(IRBuilder<>& builder, Value* bytes, Align alignment = Align(word_bytes)) {
  Value* const boundary = builder.getInt32(std::max(alignment.value(), word_bytes));
  return call_runtime(builder, "__migrate_reserve", builder.getInt8PtrTy(), {bytes, boundary});
}

AllocaInst* new_local(Function& function, Type* type) {
  const Align alignment = function.getParent()->getDataLayout().getABITypeAlign(type);
  return new AllocaInst(type, 0, nullptr, std::max(alignment, Align(word_bytes)), "",
                        &function.front().front());
}

// A variadic twin finds the words of all its arguments on top of the data stack.
void pass_on_data_stack(CallBase& call) {
  Function& caller = *call.getFunction();
  std::uint64_t bytes = 0;
  for (const Value* const argument : call.args()) bytes += size_of(argument->getType(), caller);
  IRBuilder<> builder(&call);
  Value* const buffer = reserve(builder, builder.getInt32(bytes));

  const unsigned named = direct_callee(call) ? direct_callee(call)->arg_size() : 0;
  std::uint64_t offset = 0;
  for (unsigned i = 0; i < call.arg_size(); ++i) {
    Value* argument = call.getArgOperand(i);
    if (i >= named && call.isByValArgument(i)) {
      AllocaInst* const copy = new_local(caller, call.getParamByValType(i));
      // Volatile, like every unaligned copy that toolchain/corrections sees.
      builder.CreateMemCpy(copy, copy->getAlign(), argument, Align(1),
                           caller.getParent()->getDataLayout().getTypeAllocSize(copy->getAllocatedType()),
                           /*isVolatile=*/true);
      argument = copy;
    }
    if (i >= named) {
      Value* const place = at_offset(builder, buffer, offset, argument->getType()->getPointerTo());
      builder.CreateAlignedStore(argument, place, Align(word_bytes));
    }
    offset += size_of(argument->getType(), caller);
  }
  builder.SetInsertPoint(call.getNextNode());
  release(builder, at_offset(builder, buffer, bytes, builder.getInt8PtrTy()));
}

void take_from_data_stack(Function& twin, Value* buffer) {
  std::uint64_t named = 0;
  for (const Argument& argument : twin.args()) named += size_of(argument.getType(), twin);
  for (VAStartInst* const start : all<VAStartInst>(twin)) {
    IRBuilder<> builder(start);
    Value* const list = builder.CreateBitCast(start->getArgList(), buffer->getType()->getPointerTo());
    builder.CreateStore(at_offset(builder, buffer, named, buffer->getType()), list);
    start->eraseFromParent();
  }
}

// Locals side by side.
struct Block {
  std::vector<std::pair<AllocaInst*, std::uint64_t>> members;
  std::uint64_t bytes = 0;
  Align alignment{word_bytes};

  void add(AllocaInst* local) {
    bytes = alignTo(bytes, local->getAlign());
    members.emplace_back(local, bytes);
    bytes += std::max(size_of(*local), word_bytes);
    alignment = std::max(alignment, local->getAlign());
  }

  void place_at(IRBuilder<>& builder, Value* base) const {
    for (const auto& [local, offset] : members)
      local->replaceAllUsesWith(at_offset(builder, base, offset, local->getType()));
  }
};

void allocate_at_run_time(Function& twin, const std::vector<AllocaInst*>& locals) {
  for (AllocaInst* const local : locals) {
    IRBuilder<> builder(local);
    const auto each = twin.getParent()->getDataLayout().getTypeAllocSize(local->getAllocatedType());
    Value* const count = builder.CreateZExtOrTrunc(local->getArraySize(), builder.getInt32Ty());
    Value* const memory =
        reserve(builder, builder.CreateMul(count, builder.getInt32(each)), local->getAlign());
    local->replaceAllUsesWith(builder.CreateBitCast(memory, local->getType()));
  }
  for (IntrinsicInst* const call : all<IntrinsicInst>(twin)) {
    IRBuilder<> builder(call);
    if (call->getIntrinsicID() == Intrinsic::stacksave) {
      call->replaceAllUsesWith(mark(builder));
      call->eraseFromParent();
    } else if (call->getIntrinsicID() == Intrinsic::stackrestore) {
      release(builder, call->getArgOperand(0));
      call->eraseFromParent();
    }
  }
}

void use_data_stack(Function& twin, IRBuilder<>& entry, const Block& fixed,
                    const std::vector<AllocaInst*>& sized_late) {
  const bool size_varies = !sized_late.empty() || fixed.alignment > word_bytes;
  Value* const top = size_varies || twin.isVarArg() ? mark(entry) : nullptr;
  Value* const base =
      fixed.bytes > 0 ? reserve(entry, entry.getInt32(fixed.bytes), fixed.alignment) : nullptr;
  fixed.place_at(entry, base);
  if (twin.isVarArg()) take_from_data_stack(twin, top);
  allocate_at_run_time(twin, sized_late);
  if (!size_varies && !base) return;
  for (ReturnInst* const exit : all<ReturnInst>(twin)) {
    IRBuilder<> builder(exit);
    release(builder, size_varies ? top : at_offset(builder, base, fixed.bytes, builder.getInt8PtrTy()));
  }
}

Site lay_out(Function& twin, const ValueSet& into_stack) {
  const std::vector<AllocaInst*> locals = all<AllocaInst>(twin);
  std::vector<AllocaInst*> staying, sized_late;
  Block in_frame, on_data_stack;
  for (AllocaInst* const local : locals) {
    if (into_stack.count(local)) {
      staying.push_back(local);
    } else {
      local->isStaticAlloca() ? on_data_stack.add(local) : sized_late.push_back(local);
    }
  }

  Site shared{twin.getName().str()};
  IRBuilder<> entry(&twin.front().front());
  if (!staying.empty()) {
    for (AllocaInst* const local : staying) in_frame.add(local);
    for (const auto& [local, offset] : in_frame.members)
      shared.locals.push_back({source_name(*local), isa::Word(offset), isa::Word(size_of(*local))});
    shared.locals_bytes = in_frame.bytes + word_bytes;  // so that a pointer just past the last is within it
    AllocaInst* const block = entry.CreateAlloca(ArrayType::get(entry.getInt8Ty(), shared.locals_bytes));
    block->setAlignment(Align(word_bytes));
    in_frame.place_at(entry, block);
  }
  use_data_stack(twin, entry, on_data_stack, sized_late);
  for (AllocaInst* const local : locals) local->eraseFromParent();
  return shared;
}

// XS1 aligns its stack to a word and no further.
SetVector<const Value*> locals_that_stay(const std::vector<Function*>& twins, const Flows& flows) {
  SetVector<const Value*> staying;
  for (Function* const twin : twins) {
    std::uint64_t bytes = 0;
    for (const AllocaInst* const local : all<AllocaInst>(*twin)) {
      if (!local->isStaticAlloca() || local->getAlign() > word_bytes || flows.escapes(local)) continue;
      if (bytes + size_of(*local) > max_locals_bytes) continue;
      bytes += size_of(*local);
      staying.insert(local);
    }
  }
  return staying;
}

}  // namespace

std::string source_name(const Value& value) {
  const std::size_t end = value.getName().rfind(end_of_name);
  return end == StringRef::npos ? "" : value.getName().take_front(end).str();
}

void copy_by_value_parameters(Function& function) {
  for (Argument& parameter : function.args()) {
    if (!parameter.hasByValAttr()) continue;
    const Align given = parameter.getParamAlign().valueOrOne();
    AllocaInst* const copy = new_local(function, parameter.getParamByValType());
    copy->setAlignment(std::max(copy->getAlign(), given));
    copy->takeName(&parameter);
    parameter.replaceAllUsesWith(copy);
    const auto bytes = function.getParent()->getDataLayout().getTypeAllocSize(copy->getAllocatedType());
    IRBuilder<>(copy->getNextNode()).CreateMemCpy(copy, copy->getAlign(), &parameter, given, bytes);
    parameter.removeAttr(Attribute::ByVal);
  }
}

// An unnamed argument is left for the code generator, since its callee does not know to copy it. The copy is
// aligned to no more than a word, as on XS1, or the frame's size would vary.
void drop_by_value_arguments(Function& function) {
  for (CallBase* const call : all<CallBase>(function)) {
    Function* const callee = direct_callee(*call);
    for (unsigned i = 0; i < call->getFunctionType()->getNumParams(); ++i) {
      call->removeParamAttr(i, Attribute::ByVal);
      if (callee && callee->isDeclaration() && i < callee->arg_size())
        callee->removeParamAttr(i, Attribute::ByVal);
    }
    for (unsigned i = 0; i < call->arg_size(); ++i) {
      if (!call->isByValArgument(i) || call->getParamAlign(i).valueOrOne() <= word_bytes) continue;
      call->removeParamAttr(i, Attribute::Alignment);
      call->addParamAttr(i, Attribute::getWithAlignment(call->getContext(), Align(word_bytes)));
    }
  }
}

std::vector<Site> lay_out_frames(Module& program, const std::vector<Function*>& twins, ValueSet& into_stack) {
  const bool variadic_by_pointer = any_of(twins, [&](const Function* twin) {
    const Function* const plain = program.getFunction(twin->getName().drop_back(movable_suffix.size()));
    return twin->isVarArg() && address_is_taken(*plain);
  });
  for (Function* const twin : twins) {
    drop_hints(*twin);
    copy_by_value_parameters(*twin);
    for (CallBase* const call : all<CallBase>(*twin)) {
      if (is_site(*call) && (is_indirect(*call) ? variadic_by_pointer : direct_callee(*call)->isVarArg()))
        pass_on_data_stack(*call);
    }
  }
  const Flows flows(program);
  for (const Value* const pointer : flows.reached_from(locals_that_stay(twins, flows)))
    into_stack[pointer] = true;

  std::vector<Site> shared;
  for (Function* const twin : twins) shared.push_back(lay_out(*twin, into_stack));
  return shared;
}

}  // namespace toolchain::migration
