#include "formats/text/html.hpp"

#include <gumbo.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory_resource>
#include <span>
#include <stdexcept>

#include "formats/text/html_limits.hpp"
#include "formats/text/memory_bound.hpp"

namespace octad::apps {
namespace {

class ParserFailure : public std::runtime_error {
 public:
  ParserFailure() : std::runtime_error("the HTML parser failed on this page") {}
};

/// One run of the Gumbo parser. Its tree lies in an arena that is freed at once, because Gumbo would free it by
/// recursion, and deep nesting would overflow the stack.
class Parse {
 public:
  // Memory is limited, because unclosed tags are copied into each later paragraph, which can take quadratic memory.
  Parse(std::string_view html, std::size_t memory) : html_(html), memory_(memory) { running = true; }
  Parse(const Parse&) = delete;
  Parse& operator=(const Parse&) = delete;
  ~Parse() { running = false; }

  const GumboNode* root() {
    GumboOptions options = kGumboDefaultOptions;
    options.userdata = this;
    options.allocator = [](void* parse, std::size_t bytes) { return static_cast<Parse*>(parse)->allocate(bytes); };
    options.deallocator = [](void* /*parse*/, void* /*bytes*/) {};
    options.max_errors = 0;
    return gumbo_parse_with_options(&options, html_.data(), html_.size())->root;
  }

  static inline thread_local bool running = false;

 private:
  void* allocate(std::size_t bytes) {
    used_ += bytes;
    if (used_ > (std::size_t{256} << 20) + 256 * html_.size())
      throw std::runtime_error("the page has too many unclosed tags to parse");
    if (used_ > memory_) throw std::runtime_error("its tree would take " + beyond_memory(memory_));
    return arena_.allocate(bytes);
  }

  std::string_view html_;
  std::size_t memory_;
  std::size_t used_ = 0;
  std::pmr::monotonic_buffer_resource arena_;
};

std::string cleaned(std::string link) {
  std::erase_if(link, [](char byte) { return byte == '\t' || byte == '\n' || byte == '\r'; });
  link.erase(link.find_last_not_of(' ') + 1);
  return link.erase(0, link.find_first_not_of(' '));
}

std::vector<std::string> parse_links(std::string_view html, std::size_t memory) {
  Parse parse(html, memory);
  std::vector<std::string> links;
  for (std::vector unvisited{parse.root()}; !unvisited.empty();) {
    const GumboNode& node = *unvisited.back();
    unvisited.pop_back();
    if (node.type != GUMBO_NODE_ELEMENT && node.type != GUMBO_NODE_TEMPLATE) continue;
    const GumboElement& element = node.v.element;
    for (const void* child : std::span(element.children.data, element.children.length))
      unvisited.push_back(static_cast<const GumboNode*>(child));
    for (const void* item :
         std::span(element.attributes.data, element.tag == GUMBO_TAG_A ? element.attributes.length : 0)) {
      const auto& attribute = *static_cast<const GumboAttribute*>(item);
      if (attribute.attr_namespace == GUMBO_ATTR_NAMESPACE_NONE && attribute.name == std::string_view("href"))
        links.push_back(cleaned(attribute.value));
    }
  }
  std::erase(links, "");
  return links;
}

std::string without_foreign_tags(std::string html) {
  for (std::size_t at = html.find('<'); at != std::string::npos; at = html.find('<', at + 1)) {
    const auto opens = [&](std::string_view name) {
      return std::ranges::equal(std::string_view(html).substr(at + 1, name.size()), name, {},
                                [](char byte) { return byte | ' '; });
    };
    if (opens("svg") || opens("math")) html[at + 1] = 'x';
  }
  return html;
}

}  // namespace

// Debian's Gumbo has assertions that fail on some SVG and MathML inside tables. This function replaces the C library's
// handler so that they throw, and the page is then parsed again with those tags renamed to unknown ones.
[[noreturn]] void assertion_failed(const char* condition, const char* file, unsigned line,
                                   const char* function) asm("__assert_fail");

void assertion_failed(const char* condition, const char* file, unsigned line, const char* function) {
  if (Parse::running) throw ParserFailure();
  std::fprintf(stderr, "%s:%u: %s: assertion `%s' failed\n", file, line, function, condition);
  std::abort();
}

std::vector<std::string> links_in(std::string_view html, std::size_t memory) {
  check_html_limits(html);
  try {
    return parse_links(html, memory);
  } catch (const ParserFailure&) {
    return parse_links(without_foreign_tags(std::string(html)), memory);
  }
}

}  // namespace octad::apps
