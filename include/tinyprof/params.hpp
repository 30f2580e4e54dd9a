// Typed reads of parameters in C++.
#ifndef TINYPROF_PARAMS_HPP
#define TINYPROF_PARAMS_HPP

#include "params.h"

#include <cmath>
#include <cstddef>
#include <limits>
#include <new>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace tinyprof {

// A failed call. By default what() is tp_last_error's text.
class error : public std::runtime_error {
public:
    explicit error(tp_status code, const std::string &message = tp_last_error())
        : std::runtime_error(message), status_(code) {}
    tp_status status() const noexcept { return status_; }

private:
    tp_status status_;
};

namespace detail {

inline void check(tp_status status) {
    if (status != TP_OK)
        throw error(status);
}

// A key's only value, or one of several.
struct place {
    tp_params *set;
    const std::string &prefix;
    const char *key;
    bool is_element;
    std::size_t index;

    template <class T>
    T read(tp_status (*only)(tp_params *, const char *, T *),
           tp_status (*element)(tp_params *, const char *, std::size_t, T *)) const {
        T value{};
        check(is_element ? element(set, key, index, &value) : only(set, key, &value));
        return value;
    }

    [[noreturn]] void out_of_range() const {
        const tp_definition *given = tp_params_definition(set, key);
        std::string line = given->line ? ":" + std::to_string(given->line) : "";
        throw error(TP_BAD_VALUE, given->source + line + ": " + prefix + key + " = \"" +
                                      given->values[index] + "\" is out of range for its type");
    }
};

inline void read(const place &at, bool &out) {
    out = at.read(tp_params_bool, tp_params_bool_at);
}

inline void read(const place &at, std::string &out) {
    out = at.read(tp_params_string, tp_params_string_at);
}

inline void read(const place &at, double &out) {
    out = at.read(tp_params_double, tp_params_double_at);
}

inline void read(const place &at, float &out) {
    double value = at.read(tp_params_double, tp_params_double_at);
    if (std::isfinite(value) &&
        std::fabs(value) > static_cast<double>(std::numeric_limits<float>::max()))
        at.out_of_range();
    out = static_cast<float>(value);
}

template <class T>
typename std::enable_if<std::is_integral<T>::value>::type read(const place &at, T &out) {
    long value = at.read(tp_params_long, tp_params_long_at);
    if (static_cast<long>(static_cast<T>(value)) != value ||
        (value < 0 && std::is_unsigned<T>::value))
        at.out_of_range();
    out = static_cast<T>(value);
}

template <class T, class Allocator> void read(const place &at, std::vector<T, Allocator> &out) {
    std::vector<T, Allocator> values(out.get_allocator());
    for (std::size_t i = 0, count = tp_params_count(at.set, at.key); i < count; i++) {
        T value{};
        read(place{at.set, at.prefix, at.key, true, i}, value);
        values.push_back(std::move(value));
    }
    out.swap(values);
}

} // namespace detail

// A view of a parameter set, which it does not own. T is bool, an integer, float, double,
// std::string, or a std::vector of one of those. A value of the wrong type throws tinyprof::error.
class params {
public:
    params() noexcept : set_(tp_params_global()) {}
    // `key` then stands for `prefix.key`.
    explicit params(const std::string &prefix) : params(params().view(prefix)) {}
    explicit params(tp_params *set) noexcept : set_(set) {}

    params view(const std::string &prefix) const {
        tp_params *inner = tp_params_view(set_, prefix.c_str());
        if (!inner)
            throw std::bad_alloc();
        params result(inner);
        result.prefix_ = prefix_ + prefix + (prefix.empty() || prefix.back() == '.' ? "" : ".");
        return result;
    }

    bool contains(const std::string &key) const noexcept {
        return tp_params_contains(set_, key.c_str());
    }

    // False if the key is missing. Neither that nor an exception changes `out`.
    template <class T> bool query(const std::string &key, T &out) const {
        if (!contains(key))
            return false;
        detail::read(detail::place{set_, prefix_, key.c_str(), false, 0}, out);
        return true;
    }

    // Throws if the key is missing, and names any key that looks like a misspelling of it.
    template <class T> T get(const std::string &key) const {
        detail::check(tp_params_require(set_, key.c_str()));
        return get(key, T{});
    }

    template <class T> T get(const std::string &key, T fallback) const {
        query(key, fallback);
        return fallback;
    }

    std::string get(const std::string &key, const char *fallback) const {
        return get(key, std::string(fallback));
    }

    // For the C functions.
    tp_params *handle() const noexcept { return set_; }

private:
    tp_params *set_;
    std::string prefix_; // for messages
};

} // namespace tinyprof
#endif
