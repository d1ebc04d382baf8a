// Finds memory for each spawn's seed, and turns each sync into pops.
//
// A spawn that cannot come round again before its sync has a variable of its own, and each sync knows which
// of those it may have to pop. In a function that spawns in a loop, the seeds are instead a *group*, as
// runtime/lazy/groups.c describes.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <list>

#include "runtime/lazy/lazy/layout.h"
#include "toolchain/corrections/lazy/seed.hpp"

namespace toolchain::corrections::lazy {
namespace {

using namespace llvm;
using Seeds = std::list<Seed>;

Instruction* start_of(Function& function) { return &*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(); }

ArrayType* words(LLVMContext& context, std::uint64_t count) {
  return ArrayType::get(Type::getInt32Ty(context), count);
}

void pop_own(Builder& at, const Seed& seed, Value* stacklet) {
  Value* is_ours = Seed::pop(at, stacklet, seed.address);
  Instruction *next = &*at.GetInsertPoint(), *ours = nullptr, *stolen = nullptr;
  SplitBlockAndInsertIfThenElse(is_ours, next, &ours, &stolen);
  at.SetInsertPoint(ours);
  seed.call_in_parent(at, seed.address);
  at.SetInsertPoint(stolen);
  seed.fetch_result(at);
  at.SetInsertPoint(next);
  at.CreateLifetimeEnd(seed.address);
}

void lower_own(Seed& seed, const StackCheck& check) {
  Function& function = *seed.spawn.getFunction();
  AllocaInst* memory = new_local(function, words(function.getContext(), divideCeil(seed.bytes, 4)), "seed");
  memory->setAlignment(seed.alignment);
  Builder at(seed.first_use());
  at.CreateLifetimeStart(memory);
  seed.use_memory(at, memory);
  seed.push(check, nullptr);

  // The optimiser removes this wherever it is known.
  AllocaInst* is_pushed = is_fork(seed.spawn) ? nullptr : new_local(function, at.getInt32Ty(), "is_pushed");
  if (is_pushed != nullptr) {
    Builder(start_of(function)).CreateStore(at.getInt32(0), is_pushed);
    Builder(&seed.spawn).CreateStore(at.getInt32(1), is_pushed);
  }
  for (CallInst* sync : seed.pending.syncs) {
    at.SetInsertPoint(sync);
    if (is_pushed != nullptr) {
      enter_if(at, at.CreateIsNotNull(at.CreateLoad(at.getInt32Ty(), is_pushed)));
      at.CreateStore(at.getInt32(0), is_pushed);
    }
    pop_own(at, seed, check.stacklet);
  }
}

class Group {
 public:
  // Any spawn may use any of the group's records, so they are all as large as the largest.
  void add(CallInst& spawn, bool in_line) {
    const Seed& seed = seeds_.emplace_back(spawn, in_line, false);
    alignment_ = std::max(alignment_, seed.alignment);
    words_ = alignTo(std::max(4 * words_, seed.bytes), alignment_) / 4;
    for (CallInst* sync : seed.pending.syncs) syncs_[sync] = leads_to_spawn(*sync);
    if (seeds_.size() == 1) grows_ = may_grow(*spawn.getFunction());
  }

  // What the function should have room for, when it starts, beyond its frame as that is now.
  unsigned spare_words() const { return (grows_ ? records_to_start_with : fixed_records) * words_; }

  void lower(const StackCheck& check) {
    if (seeds_.empty()) return;
    Function& function = *seeds_.front().spawn.getFunction();
    record_ = words(function.getContext(), words_);
    group_ = new_local(function, words(function.getContext(), LAZY_GROUP_WORDS), "group");
    if (!grows_) fixed_ = new_local(function, ArrayType::get(record_, fixed_records), "seeds");
    if (!grows_) fixed_->setAlignment(alignment_);
    Builder at(start_of(function));
    for (unsigned word = 0; word < LAZY_GROUP_WORDS; ++word)
      at.CreateStore(at.getInt32(0), word_at(at, group_, word));

    for (Seed& seed : seeds_) {
      at.SetInsertPoint(seed.first_use());
      seed.use_memory(at, find_record(at, check.stacklet));
      seed.push(check, group_);
    }
    for (const auto& [sync, may_spawn_again] : syncs_) {
      at.SetInsertPoint(sync);
      if (check.stacklet == nullptr) call_runtime(at, "__lazy_sync", at.getVoidTy(), {group_});
      if (check.stacklet != nullptr) pop_all(at, check.stacklet, may_spawn_again);
    }
  }

 private:
  static constexpr unsigned records_to_start_with = 4, fixed_records = 8;

  // The end of a variable-length array's block gives back all the stack that was taken since its start.
  static bool may_grow(Function& function) {
    return none_of(instructions(function), [](Instruction& instruction) {
      const auto* call = dyn_cast<IntrinsicInst>(&instruction);
      return call != nullptr && call->getIntrinsicID() == Intrinsic::stackrestore &&
             leads_to_spawn(instruction);
    });
  }

  Value* load(Builder& at, unsigned word) const {
    return at.CreateLoad(at.getInt32Ty(), word_at(at, group_, word));
  }

  // The first few records need no call, if they are all in use and there is room for another.
  Value* find_record(Builder& at, Value* stacklet) const {
    const auto ask = [&] {
      return call_runtime(at, "__lazy_record", at.getPtrTy(),
                          {group_, at.getInt32(words_), at.getInt32(grows_ ? ~0U : fixed_records)});
    };
    Value* used = nullptr;
    if (stacklet != nullptr && grows_) {
      Value* records = load(at, LAZY_GROUP_RECORDS);
      Value* must_ask = at.CreateOr({at.CreateICmpNE(records, load(at, LAZY_GROUP_PUSHED)),
                                     at.CreateICmpUGE(records, at.getInt32(LAZY_AMPLE_RECORDS)),
                                     is_below(at, stacklet, LAZY_STACKLET_FLOOR, words_)});
      used = replace_if(at, must_ask, Constant::getNullValue(at.getPtrTy()), ask);
    } else {
      used = ask();
    }
    const auto make = [&]() -> Value* {
      Value* count = load(at, LAZY_GROUP_RECORDS);
      add_to_word(at, word_at(at, group_, LAZY_GROUP_RECORDS), 1);
      if (!grows_) return at.CreateInBoundsGEP(record_, fixed_, count);
      return at.Insert(new AllocaInst(record_, 0, nullptr, alignment_), "seed");
    };
    return replace_if(at, at.CreateIsNull(used), used, make, Odds::unknown);
  }

  // As __lazy_sync, but it calls each child by name.
  void pop_all(Builder& at, Value* stacklet, bool keeps_records) const {
    BasicBlock* test = at.GetInsertBlock()->splitBasicBlock(at.GetInsertPoint());
    at.SetInsertPoint(&test->front());
    enter_if(at, at.CreateIsNotNull(load(at, LAZY_GROUP_PUSHED)));
    Instruction* again = &*at.GetInsertPoint();
    again->setSuccessor(0, test);

    add_to_word(at, word_at(at, group_, LAZY_GROUP_PUSHED), -1);
    Value* record = at.CreateLoad(at.getPtrTy(), word_at(at, stacklet, LAZY_STACKLET_TOP), true, "seed");
    enter_if(at, Seed::pop(at, stacklet, record));
    Value* child = at.CreateLoad(at.getPtrTy(), word_at(at, record, LAZY_SEED_CHILD));
    for (const Seed& seed : seeds_) {
      Instruction *matches = &*at.GetInsertPoint(), *differs = matches;
      if (&seed != &seeds_.back())
        SplitBlockAndInsertIfThenElse(at.CreateICmpEQ(child, seed.thunk), at.GetInsertPoint(), &matches,
                                      &differs);
      at.SetInsertPoint(matches);
      seed.call_in_parent(at, record);
      at.SetInsertPoint(differs);
    }
    if (!keeps_records) return;
    at.SetInsertPoint(again);
    Value* free = word_at(at, group_, LAZY_GROUP_FREE);
    at.CreateStore(at.CreateLoad(at.getPtrTy(), free), word_at(at, record, LAZY_SEED_OLDER));
    at.CreateStore(record, free);
  }

  Seeds seeds_;
  MapVector<CallInst*, bool> syncs_;  // and whether a spawn may follow each
  std::uint64_t words_ = 0;
  Align alignment_;
  bool grows_ = true;

  Type* record_ = nullptr;
  AllocaInst *group_ = nullptr, *fixed_ = nullptr;
};

bool has_spawn_in_loop(Function& function) {
  return any_of(spawns_in(function),
                [](CallInst* spawn) { return is_contained(Pending(*spawn).spawns, spawn); });
}

}  // namespace

void lower_spawns(Function& function, bool in_line, const BaseCases& base_cases) {
  const bool has_group = has_spawn_in_loop(function);
  Group group;
  for (CallInst* spawn : spawns_in(function))
    if (has_group && !is_fork(*spawn)) group.add(*spawn, in_line);

  const StackCheck check = check_stack(function, in_line, group.spare_words());
  if (check.covered_spawn != nullptr && !has_group) base_cases.spare_seed(*check.covered_spawn);

  Seeds own;
  for (CallInst* spawn : spawns_in(function))
    if (!has_group || is_fork(*spawn)) own.emplace_back(*spawn, in_line, true);
  // A sync pops the newest first. Whatever may be spawned after a seed may also be spawned after older ones.
  own.sort([](const Seed& a, const Seed& b) { return a.pending.spawns.size() < b.pending.spawns.size(); });
  for (Seed& seed : own) lower_own(seed, check);
  group.lower(check);
  for (CallInst* spawn : spawns_in(function)) spawn->eraseFromParent();
}

}  // namespace toolchain::corrections::lazy
