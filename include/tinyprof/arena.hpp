// Arenas in C++: an owner, a standard allocator and a memory resource.
#ifndef TINYPROF_ARENA_HPP
#define TINYPROF_ARENA_HPP

#include "arena.h"
#include "params.hpp"

#include <cstddef>
#include <limits>
#include <memory>
#include <new>
#include <string>
#include <type_traits>

#if __cplusplus >= 201703L && __has_include(<memory_resource>)
#include <memory_resource>
#define TP_PRIVATE_HAS_PMR
#endif

namespace tinyprof {

// Owns an arena, and frees all its blocks when it goes. It converts to the C functions' handle.
class arena {
public:
    // Both throw tinyprof::error, for instance if a live arena has that name.
    explicit arena(const std::string &name) : arena(tp_arena_create(name.c_str())) {}
    arena(const std::string &name, const tp_memory &memory)
        : arena(tp_arena_create_over(name.c_str(), &memory)) {}

    operator tp_arena *() const noexcept { return handle_.get(); }
    std::size_t stat(tp_stat which) const noexcept { return tp_arena_stat(handle_.get(), which); }

private:
    explicit arena(tp_arena *created) : handle_(created, tp_arena_destroy) {
        if (!created)
            throw error(TP_BAD_CALL);
    }

    std::unique_ptr<tp_arena, void (*)(tp_arena *)> handle_;
};

namespace detail {

// A bad_alloc whose what() says which arena refused, and why.
class refusal : public std::bad_alloc {
public:
    const char *what() const noexcept override { return reason_.what(); }

private:
    error reason_{TP_NO_MEMORY};
};

inline void *allocate(tp_arena *from, std::size_t bytes, std::size_t alignment) {
    void *block = alignment <= alignof(std::max_align_t)
                      ? tp_arena_alloc(from, bytes)
                      : tp_arena_alloc_aligned(from, alignment, bytes);
    if (!block)
        throw refusal();
    return block;
}

} // namespace detail

// For standard containers. The arena must outlive them; a refusal throws std::bad_alloc.
// Moving or swapping containers takes their arenas along.
template <class T> class allocator {
public:
    using value_type = T;
    using propagate_on_container_move_assignment = std::true_type;
    using propagate_on_container_swap = std::true_type;

    allocator() noexcept : arena_(tp_arena_default()) {}
    allocator(tp_arena *from) noexcept : arena_(from) {}
    allocator(const arena &from) noexcept : arena_(from) {}
    allocator(const arena &&) = delete;
    template <class U> allocator(const allocator<U> &other) noexcept : arena_(other.handle()) {}

    T *allocate(std::size_t count) {
        if (count > std::numeric_limits<std::size_t>::max() / sizeof(T))
            throw std::bad_array_new_length();
        return static_cast<T *>(detail::allocate(arena_, count * sizeof(T), alignof(T)));
    }
    void deallocate(T *block, std::size_t) noexcept { tp_arena_free(arena_, block); }

    tp_arena *handle() const noexcept { return arena_; }

private:
    tp_arena *arena_;
};

template <class T, class U> bool operator==(const allocator<T> &a, const allocator<U> &b) noexcept {
    return a.handle() == b.handle();
}

template <class T, class U> bool operator!=(const allocator<T> &a, const allocator<U> &b) noexcept {
    return !(a == b);
}

#ifdef TP_PRIVATE_HAS_PMR
// For std::pmr containers. The arena must outlive it; a refusal throws std::bad_alloc.
class memory_resource final : public std::pmr::memory_resource {
public:
    explicit memory_resource(tp_arena *from = tp_arena_default()) noexcept : arena_(from) {}
    explicit memory_resource(const arena &from) noexcept : arena_(from) {}
    explicit memory_resource(const arena &&) = delete;

private:
    void *do_allocate(std::size_t bytes, std::size_t alignment) override {
        return detail::allocate(arena_, bytes, alignment);
    }
    void do_deallocate(void *block, std::size_t, std::size_t) override {
        tp_arena_free(arena_, block);
    }
    bool do_is_equal(const std::pmr::memory_resource &other) const noexcept override {
#ifdef __cpp_rtti
        auto *ours = dynamic_cast<const memory_resource *>(&other);
        return ours && ours->arena_ == arena_;
#else
        return this == &other;
#endif
    }

    tp_arena *arena_;
};
#endif

} // namespace tinyprof
#endif
