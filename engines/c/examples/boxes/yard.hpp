// A yard of boxes on Box2D. Players push them, drop new ones and set off blasts, and score when a box
// falls off the edge.
//
// The variable BOXES_BUG switches a bug on: `streak`, `crash` or `throw`.

#pragma once

#include <box2d/box2d.h>

#include <cstdlib>
#include <map>
#include <reenact.hpp>
#include <stdexcept>
#include <string>

inline bool has_bug(const std::string &name) {
    const char *bug = std::getenv("BOXES_BUG");
    return bug && name == bug;
}

class Yard {
public:
    struct Setup {
        std::uint32_t boxes;
    };

    struct Command {
        enum Kind { Push, Drop, Blast, Smash } kind;
        std::uint32_t box;
        b2Vec2 at;
    };

    explicit Yard(const Setup &setup) : world(b2Vec2(0, -10)) {
        if (setup.boxes > MOST_BOXES) throw std::length_error("there are too many boxes");
        b2BodyDef ground;
        b2PolygonShape shape;
        shape.SetAsBox(6, 0.5f);
        world.CreateBody(&ground)->CreateFixture(&shape, 0);
        for (std::uint32_t index = 0; index < setup.boxes; ++index) {
            add(next_id++, b2Vec2(float(index % 4) * 2 - 3, float(1 + index / 4)));
        }
    }

    void step(const std::vector<Command> &commands) {
        for (const Command &command : commands) obey(command);
        reenact_stage("commands");
        world.Step(1.0f / 60, 8, 3);
        reenact_stage("physics");
        count_fallen();
        reenact_stage("scoring");
    }

    b2Body *add(std::uint32_t id, b2Vec2 at) {
        b2BodyDef body;
        body.type = b2_dynamicBody;
        body.position = at;
        b2PolygonShape shape;
        shape.SetAsBox(0.5f, 0.5f);
        b2Body *box = boxes[id] = world.CreateBody(&body);
        box->CreateFixture(&shape, 1);
        return box;
    }

    b2World world;
    std::map<std::uint32_t, b2Body *> boxes;
    std::uint32_t next_id = 1;
    std::uint32_t score = 0;

private:
    enum { MOST_BOXES = 200 };

    void obey(const Command &command) {
        const auto named = boxes.find(command.box);
        const bool is_near = command.at.IsValid() && command.at.Length() < 50;
        if (command.kind == Command::Push && named != boxes.end() && is_near) {
            named->second->ApplyLinearImpulseToCenter(command.at, true);
        } else if (command.kind == Command::Drop && boxes.size() < MOST_BOXES && is_near) {
            add(next_id++, command.at);
        } else if (command.kind == Command::Blast && is_near) {
            blast(command.at);
        } else if (command.kind == Command::Smash && named != boxes.end()) {
            world.DestroyBody(named->second);
            named->second = nullptr;
            if (has_bug("throw")) throw std::logic_error("smashed too soon");
            if (!has_bug("crash")) boxes.erase(named);
        } else {
            reenact_refuse();
        }
    }

    // A compiler may fuse each product here with its sum, and round only once.
    void blast(b2Vec2 at) {
        for (const auto &box : boxes) {
            const b2Vec2 away = box.second->GetPosition() - at;
            const float strength = 9 / (away.x * away.x + away.y * away.y + 1);
            const b2Vec2 speed = box.second->GetLinearVelocity();
            box.second->SetLinearVelocity(b2Vec2(speed.x + away.x * strength, speed.y + away.y * strength));
        }
    }

    void count_fallen() {
        static std::uint32_t streak = 0;
        for (auto box = boxes.begin(); box != boxes.end();) {
            if (box->second->GetPosition().y > -3) {
                ++box;
                continue;
            }
            const std::uint32_t bonus = has_bug("streak") ? streak++ : 0;
            score += 10 + bonus;
            reenact_event(("Box " + std::to_string(box->first) + " falls off.").c_str());
            world.DestroyBody(box->second);
            box = boxes.erase(box);
        }
    }
};
