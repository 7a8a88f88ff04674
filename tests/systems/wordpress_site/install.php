<?php
// Installs the site, and publishes the posts that standard input lists as JSON.
define('WP_INSTALLING', true);
require __DIR__ . '/boot.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

wp_install('The Courier', 'editor', 'editor@news.example', true, '', wp_generate_password());
wp_delete_post(1, true);
wp_update_term(1, 'category', ['name' => 'Nezařazené', 'slug' => 'nezarazene']);
update_option('timezone_string', 'Europe/Prague');
kses_remove_filters();

function category_at(array $path): int {
    $id = 0;
    foreach ($path as $name) {
        $id = (int) (term_exists($name, 'category', $id) ?: wp_insert_term($name, 'category', ['parent' => $id]))['term_id'];
    }
    return $id;
}

foreach (json_decode(stream_get_contents(STDIN), true) as $post) {
    $login = sanitize_title($post['author']);
    $user = ['user_login' => $login, 'user_pass' => wp_generate_password(), 'display_name' => $post['author']];
    $id = wp_insert_post(wp_slash($post['fields'] + [
        'post_status' => 'publish',
        'post_author' => username_exists($login) ?: wp_insert_user($user),
        'post_category' => array_map('category_at', $post['categories']),
    ]));
    wp_set_post_tags($id, $post['tags']);
    wp_set_object_terms($id, $post['places'], 'place');
}
delete_option('rewrite_rules');
