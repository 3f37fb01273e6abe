#include "text/html.hpp"

#include <gumbo.h>

#include <algorithm>
#include <memory_resource>

namespace octad::apps {

namespace {

std::string cleaned(std::string link) {
  std::erase_if(link, [](char byte) { return byte == '\t' || byte == '\n' || byte == '\r'; });
  link.erase(link.find_last_not_of(' ') + 1);
  return link.erase(0, link.find_first_not_of(' '));
}

}  // namespace

std::vector<std::string> links_in(std::string_view html) {
  // The tree goes all at once with its arena: Gumbo would free it by recursion, which deep nesting overflows.
  std::pmr::monotonic_buffer_resource arena;
  GumboOptions options = kGumboDefaultOptions;
  options.userdata = &arena;
  options.allocator = [](void* memory, std::size_t bytes) {
    return static_cast<std::pmr::memory_resource*>(memory)->allocate(bytes);
  };
  options.deallocator = [](void* /*arena*/, void* /*bytes*/) {};
  options.max_errors = 0;

  std::vector<std::string> links;
  std::vector<const GumboNode*> unvisited{gumbo_parse_with_options(&options, html.data(), html.size())->root};
  while (!unvisited.empty()) {
    const GumboNode& node = *unvisited.back();
    unvisited.pop_back();
    if (node.type != GUMBO_NODE_ELEMENT && node.type != GUMBO_NODE_TEMPLATE) continue;
    const GumboElement& element = node.v.element;
    for (unsigned child = 0; child < element.children.length; ++child)
      unvisited.push_back(static_cast<const GumboNode*>(element.children.data[child]));
    if (element.tag != GUMBO_TAG_A) continue;
    if (const GumboAttribute* const href = gumbo_get_attribute(&element.attributes, "href"))
      links.push_back(cleaned(href->value));
  }
  std::erase(links, "");
  return links;
}

}  // namespace octad::apps
