// hwloc gives the tree. Rates, lanes and firmware, which it does not keep, come from sysfs.

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <tuple>

#include "util/error.hpp"
#include "util/output.hpp"
#include "util/topology/hardware.hpp"
#include "util/topology/hwloc.hpp"

namespace fabmark {
namespace {

namespace fs = std::filesystem;

std::string text_in(const fs::path& path) {
    std::string line;
    std::getline(std::ifstream(path), line);
    return std::string(trim(line));
}

// As in "200 Gb/sec (4X HDR)" and "32.0 GT/s PCIe". A rate that is not known reads -1.
double number_in(const fs::path& path) { return std::max(std::strtod(text_in(path).c_str(), nullptr), 0.0); }

// Up to QDR, InfiniBand's rate counts ten bits for a byte.
double data_gbps(const fs::path& rate, const std::string& layer) {
    const std::string text = text_in(rate);
    const bool is_old =
        text.ends_with("X)") || text.ends_with(" SDR)") || text.ends_with(" DDR)") || text.ends_with(" QDR)");
    return number_in(rate) * (layer == "InfiniBand" && is_old ? 0.8 : 1);
}

std::vector<fs::path> entries_of(const fs::path& folder) {
    std::error_code none_there;
    std::vector<fs::path> entries(fs::directory_iterator(folder, none_there), fs::directory_iterator{});
    std::sort(entries.begin(), entries.end());
    return entries;
}

std::string info_of(hwloc_obj_t object, const char* name) {
    const char* value = object == nullptr ? nullptr : hwloc_obj_get_info_by_name(object, name);
    return value == nullptr ? "" : std::string(trim(value));
}

std::string address_of(hwloc_obj_t device) {
    const auto& pci = device->attr->pcidev;
    return concat(std::hex, std::setfill('0'), std::setw(4), +pci.domain, ':', std::setw(2), +pci.bus, ':',
                  std::setw(2), +pci.dev, '.', +pci.func);
}

PcieLink pcie_in(const fs::path& folder) {
    const PcieLink link{number_in(folder / "current_link_speed"), number_in(folder / "current_link_width"),
                        number_in(folder / "max_link_speed"), number_in(folder / "max_link_width")};
    // Virtual functions report widths of 0, 63 or 255.
    return link.lanes >= 1 && link.lanes <= 32 && link.most_lanes <= 32 ? link : PcieLink{};
}

// A card that bonds its ports shows one RDMA device, with the rate of one port. The bond's own speed is the sum of
// those that may send.
double bonded_gbps(const std::string& rdma_name, const fs::path& net) {
    return contains(rdma_name, "_bond_") ? number_in(net / "master/speed") / 1000 : 0;
}

std::string ethernet_firmware(const std::string& name) {
    ethtool_drvinfo info{.cmd = ETHTOOL_GDRVINFO};
    ifreq request{};
    name.copy(request.ifr_name, sizeof request.ifr_name - 1);
    request.ifr_data = reinterpret_cast<char*>(&info);
    const int handle = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    ioctl(handle, SIOCETHTOOL, &request);
    close(handle);
    return info.fw_version;
}

struct Port {
    Nic nic;
    hwloc_obj_t device;
};

class NodeTree {
  public:
    explicit NodeTree(fs::path sysfs) : sysfs_(std::move(sysfs)) {
        hwloc_topology_set_io_types_filter(topology_.get(), HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
        if (hwloc_topology_load(topology_.get()) != 0) {
            throw Error("hwloc cannot read this node's devices: ", system_error_text());
        }
        for (hwloc_obj_t device = nullptr; (device = hwloc_get_next_pcidev(topology_.get(), device)) != nullptr;) {
            add_ports(device);
        }
    }

    [[nodiscard]] Node node(const std::string& host) const {
        Node node{host, info_of(hwloc_get_obj_by_type(topology_.get(), HWLOC_OBJ_PACKAGE, 0), "CPUModel"),
                  info_of(hwloc_get_root_obj(topology_.get()), "OSRelease"), text_in(sysfs_ / "module/nvidia/version")};
        for (const Port& port : ports_) {
            node.nics.push_back(port.nic);
        }
        return node;
    }

    [[nodiscard]] Surroundings surroundings_of(const Placement& placement) const {
        const Bitmap cores = parse_bitmap(placement.cores);
        const Bitmap cpus = parse_bitmap();
        const auto all = cores_of(topology_.get());
        for (unsigned core = 0; core < all.size(); ++core) {
            if (hwloc_bitmap_isset(cores.get(), core) != 0) {
                hwloc_bitmap_or(cpus.get(), cpus.get(), all[core]);
            }
        }
        Surroundings near{numa_of(cpus.get())};
        hwloc_obj_t gpu = hwloc_get_pcidev_by_busidstring(topology_.get(), placement.gpu_pci_address.c_str());
        if (gpu != nullptr) {
            near.gpu_numa = numa_of(cpus_near(gpu));
            near.gpu_pcie = pcie_in(folder_of(gpu));
            near.gpu_is_on_grace = is_on_grace(placement.gpu_name);
        }
        add_nearest_nics(gpu, gpu != nullptr ? cpus_near(gpu) : cpus.get(), near);
        return near;
    }

  private:
    [[nodiscard]] fs::path folder_of(hwloc_obj_t device) const {
        return sysfs_ / "bus/pci/devices" / address_of(device);
    }

    [[nodiscard]] hwloc_const_cpuset_t cpus_near(hwloc_obj_t device) const {
        return hwloc_get_non_io_ancestor_obj(topology_.get(), device)->cpuset;
    }

    // The first memory of each set of cores: GPUs and expanders add NUMA nodes that have no cores of their own.
    [[nodiscard]] std::string numa_of(hwloc_const_cpuset_t cpus) const {
        const Bitmap nodes = parse_bitmap();
        const Bitmap rest(hwloc_bitmap_dup(cpus), hwloc_bitmap_free);
        for (hwloc_obj_t node = nullptr;
             (node = hwloc_get_next_obj_by_type(topology_.get(), HWLOC_OBJ_NUMANODE, node)) != nullptr;) {
            if (hwloc_bitmap_intersects(rest.get(), node->cpuset) != 0) {
                hwloc_bitmap_set(nodes.get(), node->os_index);
                hwloc_bitmap_andnot(rest.get(), rest.get(), node->cpuset);
            }
        }
        return list_text(nodes.get());
    }

    void add_ports(hwloc_obj_t device) {
        // The baseboard of an HGX B200 or B300 manages NVLink through a ConnectX of two lanes, which is no network.
        constexpr unsigned mellanox = 0x15b3;
        if (device->attr->pcidev.vendor_id == mellanox && pcie_in(folder_of(device)).most_lanes == 2) {
            return;
        }
        std::vector<std::string> rdma_names;
        std::vector<std::string> net_names;
        for (hwloc_obj_t child = device->io_first_child; child != nullptr; child = child->next_sibling) {
            if (child->type == HWLOC_OBJ_OS_DEVICE && child->attr->osdev.type == HWLOC_OBJ_OSDEV_OPENFABRICS) {
                rdma_names.emplace_back(child->name);
            } else if (child->type == HWLOC_OBJ_OS_DEVICE && child->attr->osdev.type == HWLOC_OBJ_OSDEV_NETWORK) {
                net_names.emplace_back(child->name);
            }
        }
        const auto add = [&](Nic nic, const std::string& net_name) {
            const fs::path driver = folder_of(device) / "driver";
            const fs::path net = sysfs_ / "class/net" / net_name;
            const std::string chip = text_in(net / "phys_switch_id");
            std::error_code unbound;
            nic.driver = trim(
                concat(fs::read_symlink(driver, unbound).filename().string(), ' ', text_in(driver / "module/version")));
            nic.pci_address = address_of(device);
            nic.numa = numa_of(cpus_near(device));
            nic.cable = chip.empty() ? nic.name : concat(chip, '/', text_in(net / "phys_port_name"));
            nic.pcie = pcie_in(folder_of(device));
            add_port({std::move(nic), device});
        };
        for (const std::string& name : rdma_names) {
            const fs::path folder = sysfs_ / "class/infiniband" / name;
            const auto ports = entries_of(folder / "ports");
            const double bond_gbps = net_names.empty() ? 0 : bonded_gbps(name, sysfs_ / "class/net" / net_names[0]);
            for (const fs::path& port : ports) {
                const std::string layer = text_in(port / "link_layer");
                add({.name = ports.size() == 1 ? name : concat(name, ':', port.filename().string()),
                     .kind = layer == "InfiniBand" ? layer : (layer == "Ethernet" ? "RoCE" : "RDMA"),
                     .is_up = text_in(port / "state").ends_with("ACTIVE"),
                     .gbps = bond_gbps > 0 ? bond_gbps : data_gbps(port / "rate", layer),
                     .firmware = text_in(folder / "fw_ver")},
                    ports.size() == 1 && net_names.size() == 1 ? net_names[0] : "");
            }
        }
        for (const std::string& name : rdma_names.empty() ? net_names : std::vector<std::string>{}) {
            const fs::path folder = sysfs_ / "class/net" / name;
            add({.name = name,
                 .kind = "Ethernet",
                 .is_up = text_in(folder / "carrier") == "1",
                 .gbps = number_in(folder / "speed") / 1000,
                 .firmware = ethernet_firmware(name)},
                name);
        }
    }

    // A virtual function is no link of its own. One stands for its physical port, if that does not show as up itself.
    void add_port(Port port) {
        std::error_code no_link;
        const std::string parent = fs::read_symlink(folder_of(port.device) / "physfn", no_link).filename();
        if (!parent.empty()) {
            const auto physical = std::find_if(ports_.begin(), ports_.end(),
                                               [&](const Port& other) { return other.nic.pci_address == parent; });
            port.nic.cable = physical == ports_.end() ? parent : physical->nic.cable;
            if (std::any_of(ports_.begin(), ports_.end(), [&](const Port& other) {
                    return other.nic.cable == port.nic.cable && other.nic.kind == port.nic.kind &&
                           (other.nic.is_up || !port.nic.is_up);
                })) {
                return;
            }
        }
        ports_.push_back(std::move(port));
    }

    // The PCIe bridges above both devices. A host bridge does not count, since traffic through it passes the CPU.
    static int shared_bridges(hwloc_obj_t one, hwloc_obj_t other) {
        int count = 0;
        for (hwloc_obj_t a = one; a != nullptr; a = a->parent) {
            for (hwloc_obj_t b = other; b != nullptr; b = b->parent) {
                count += a == b && a->type == HWLOC_OBJ_BRIDGE && a->attr->bridge.upstream_type == HWLOC_OBJ_BRIDGE_PCI;
            }
        }
        return count;
    }

    void add_nearest_nics(hwloc_obj_t gpu, hwloc_const_cpuset_t cpus, Surroundings& near) const {
        std::tuple best{false, -1, false, 0.0};
        for (const Port& port : ports_) {
            const int bridges = shared_bridges(gpu, port.device);
            const bool is_local = hwloc_bitmap_intersects(cpus, cpus_near(port.device)) != 0;
            const std::tuple merit{port.nic.has_rdma(), bridges, is_local, port.nic.gbps};
            if (port.nic.is_up && merit >= best) {
                near.nics = merit == best ? concat(near.nics, ',', port.nic.name) : port.nic.name;
                near.nic_path = bridges > 0 ? "PCIe switch" : (is_local ? "NUMA node" : "far");
                best = merit;
            }
        }
    }

    fs::path sysfs_;
    Topology topology_ = new_topology();
    std::vector<Port> ports_;
};

}  // namespace

Hardware survey_node(const std::string& host, const std::vector<Placement>& placements, const std::string& sysfs) {
    const NodeTree tree(sysfs);
    Hardware hardware{{tree.node(host)}, {}};
    for (const Placement& placement : placements) {
        hardware.ranks.push_back(tree.surroundings_of(placement));
    }
    return hardware;
}

}  // namespace fabmark
