#include "tune/profile_file.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <octad/error.hpp>
#include <octad/source.hpp>

#include "io/input_files.hpp"

namespace octad::microbench {
namespace {

using detail::DeviceProfile;
using detail::ResourceFigures;
using detail::Resources;

constexpr std::string_view stratix_v =
#include "stratix-v.json.text"
    ;

constexpr std::size_t most_file_bytes = std::size_t{1} << 20;

nlohmann::json object_in(const std::string& path) {
  Reader reader = apps::InputFiles({path}).open(0, apps::Content::text);
  std::string text(most_file_bytes, '\0');
  std::size_t size = 0;
  while (const std::size_t more = size < text.size() ? reader.read(std::span(text).subspan(size)) : 0) size += more;
  auto json = nlohmann::json::parse(std::string_view(text).substr(0, size), nullptr, false);
  if (!json.is_object()) throw Error(path + ": it is no JSON object");
  return json;
}

double figure_in(const nlohmann::json& json, const std::string& path, const std::string& name, double least,
                 double most) {
  const auto found = json.find(name);
  if (found == json.end() || !found->is_number() || *found < least || *found > most)
    throw Error(fmt::format("{}: \"{}\" must be a number from {} to {}", path, name, least, most));
  return found->get<double>();
}

}  // namespace

DeviceProfile read_profile(const std::string& path) {
  const nlohmann::json json = path == "stratix-v" ? nlohmann::json::parse(stratix_v) : object_in(path);
  const auto name = json.find("name");
  DeviceProfile profile{.name = name != json.end() && name->is_string() ? name->get<std::string>() : path};
  for_each_figure(profile, [&](const std::string& figure, double& value) {
    const bool may_be_zero = figure.ends_with("_cycles") || figure == "megahertz_lost" || figure == "local_bytes";
    const double least = figure.ends_with("parallelism") ? 0.001 : 1;
    value = figure_in(json, path, figure, may_be_zero ? 0 : least, figure == "compute_units" ? 65536 : 1e12);
  });
  if (profile.megahertz_lost >= profile.megahertz)
    throw Error(path + R"(: "megahertz_lost" must be below "megahertz")");
  if (profile.compute_units != std::floor(profile.compute_units))
    throw Error(path + R"(: "compute_units" must be whole)");
  return profile;
}

ResourceFigures read_resources(const std::string& path) {
  const nlohmann::json json = object_in(path);
  const auto part = [&](const char* name) {
    const std::string where = fmt::format("{}: in \"{}\"", path, name);
    const auto share = [&](const char* kind) {
      return figure_in(json.value(name, nlohmann::json()), where, kind, 0, 1);
    };
    return Resources{share("logic"), share("memory"), share("dsp")};
  };
  return {part("fixed"), part("compute_unit"), part("unrolled_copy"), part("local_table")};
}

std::string profile_text(const DeviceProfile& profile) {
  nlohmann::ordered_json json{{"name", profile.name}};
  for_each_figure(profile, [&](const char* name, double value) { json[name] = value; });
  return json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

}  // namespace octad::microbench
